package controlplane

import (
	"encoding/base64"
	"net"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// innerFormats are those of settings that Coder's options take as any text, and that Coder parses only later.
var innerFormats = []struct {
	variable string
	// fits judges one item of the setting's list.
	fits    func(item string) bool
	message string
}{
	{"CODER_PROXY_TRUSTED_ORIGINS", isRange, "Coder exits unless each item is a range: write one address as 192.0.2.1/32"},
	{
		"CODER_EXTERNAL_TOKEN_ENCRYPTION_KEYS", isEncryptionKey,
		"Coder exits unless each key is 32 bytes in base64: make one with `openssl rand -base64 32`",
	},
	{"CODER_EMAIL_SMARTHOST", isHostAndPort, "no mail is sent without the port: write both, as in smtp.example.com:587"},
}

func reviewFormats(found *check.Review, settings workload.Settings) {
	for _, format := range innerFormats {
		setting := settings.Get(format.variable)
		if setting.Text == "" {
			continue
		}
		for _, item := range listOf(setting.Text) {
			if !format.fits(item) {
				found.Fault(setting.Field, "%s", format.message)
				break
			}
		}
	}
}

func isRange(text string) bool {
	_, _, err := net.ParseCIDR(text)
	return err == nil
}

func isEncryptionKey(text string) bool {
	const keyBytes = 32
	key, err := base64.StdEncoding.DecodeString(text)
	return err == nil && len(key) == keyBytes
}

func isHostAndPort(text string) bool {
	_, _, err := net.SplitHostPort(text)
	return err == nil
}

// reviewPool holds the connections that Coder may open to those that a composed database takes.
func reviewPool(found *check.Review, spec Spec, facts *Facts, settings workload.Settings) {
	pool := settings.Get("CODER_PG_CONN_MAX_OPEN")
	perReplica, err := strconv.Atoi(pool.Text)
	if err != nil || facts.database.External {
		return
	}
	const postgresDefault = 100
	limit, err := strconv.Atoi(spec.database.Parameters["max_connections"])
	if err != nil {
		limit = postgresDefault
	}
	if total := perReplica * int(ptr.Deref(spec.Replicas, 1)); total > limit {
		found.Doubt(pool.Field, "lets Coder open %d connections, and PostgreSQL refuses those above %d: "+
			"lower it, or raise spec.database.parameters.max_connections", total, limit)
	}
}

// cloudIdentities are the annotations that give a ServiceAccount a role in a cloud.
var cloudIdentities = []string{
	"eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account", "azure.workload.identity/client-id",
}

// reviewBackupIdentity finds a role that is on Coder's ServiceAccount, while it is the database that writes backups.
func reviewBackupIdentity(found *check.Review, spec Spec, facts *Facts) {
	if facts.database.External || !spec.database.BacksUpWithoutIdentity() {
		return
	}
	annotations := ptr.Deref(spec.ServiceAccount, v1alpha1.ServiceAccount{}).Annotations
	for _, key := range cloudIdentities {
		if annotations[key] != "" {
			found.Doubt("spec.serviceAccount.annotations", "%s doesn't reach the database, which has no credentials for its "+
				"backups: give it a role in spec.database.serviceAccount.annotations", key)
		}
	}
}
