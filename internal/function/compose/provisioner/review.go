package provisioner

import (
	"strings"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/validation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// review looks for mistakes in a spec that can be composed. It returns warnings, or a refusal.
func review(in input, spec provisionerSpec, facts provisionerFacts) ([]string, error) {
	found := &check.Review{}
	settings := workload.SettingsOf(spec.workload, facts.workload)
	workload.Review(found, spec.workload, in.UserSet)
	rbac.Review(found, spec.RBAC)

	coder := settings.Or(envCoderURL, "spec.coderURL", string(spec.CoderURL))
	found.Dialed(coder.Field, coder.Text, spec.workload.HasSidecar())
	if address, isURL := check.ParseURL(coder.Text); isURL && strings.Trim(address.Path, "/") != "" {
		found.Doubt(coder.Field, "Coder can't be served under a path: remove the path")
	}

	// The pods have a key unless the user's variable empties it.
	hasKey := settings.Or(env.ProvisionerKey, "spec.key", spec.secret.Name).Set
	for _, variable := range []string{"CODER_PROVISIONER_DAEMON_PSK", "CODER_ORGANIZATION"} {
		if setting := settings.Get(variable); hasKey && setting.Text != "" {
			found.Fault(setting.Field, "a provisioner exits if it has this beside its key: remove it")
		}
	}
	return validation.Judge(in.Composite, found, facts.workload.ByEarlierRelease())
}
