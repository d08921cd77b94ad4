package controlplane

import (
	"net"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// reviewSmarthost finds a mail server without its port. Coder starts with that, and fails at each mail.
func reviewSmarthost(found *check.Review, settings workload.Settings) {
	smarthost := settings.Get("CODER_EMAIL_SMARTHOST")
	if smarthost.Text == "" {
		return
	}
	if _, _, err := net.SplitHostPort(smarthost.Text); err != nil {
		found.Fault(smarthost.Field, "no mail is sent without the port: write both, as in smtp.example.com:587")
	}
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
