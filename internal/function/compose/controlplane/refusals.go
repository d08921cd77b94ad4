package controlplane

import (
	"cmp"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// refuse makes the checks that need the facts, which the schema can't. An error stops the pipeline, and nothing is
// applied.
func refuse(spec Spec, facts *Facts, data *database.Decision, exposed *exposure.Decision) error {
	return cmp.Or(
		data.Breach,
		facts.policy.Workload(&spec.Workload, facts.database.Image),
		spec.successor().Rehearsals().Breach(facts.policy),
		facts.policy.Address(&spec.Address, exposed.Address.Hosts),
		facts.policy.RBAC(spec.RBAC, facts.rbac.Granted),
		facts.policy.Templates(spec.Templates),
		refuseOtherExternalAuth(spec, facts),
		refuseGroupsWithoutOIDC(spec, facts),
	)
}

// refuseOtherExternalAuth refuses variables that describe another service under the number of an entry of
// spec.externalAuth. The user's own variables may add to an entry, or follow the last.
func refuseOtherExternalAuth(spec Spec, facts *Facts) error {
	for i, service := range spec.ExternalAuth {
		prefix := externalAuthPrefix(i, externalAuthDigits(spec, facts))
		id, given := facts.workload.Env.Given(prefix + "ID")
		if given && id.Text != service.ID {
			return plan.Invalid(check.Item("spec.externalAuth", i), msgOtherService, id.Field, prefix, len(spec.ExternalAuth))
		}
	}
	return nil
}

// refuseGroupsWithoutOIDC refuses groups of administrators if there is no identity provider to say who is in them.
func refuseGroupsWithoutOIDC(spec Spec, facts *Facts) error {
	if !spec.hasAdminGroups() || hasOIDC(spec, facts) {
		return nil
	}
	// A source that can't be read yet may name the issuer.
	if workload.MissingSettings(facts.workload) != nil {
		return nil
	}
	return plan.Invalid("spec.bootstrap.adminGroups", msgGroupsNeedOIDC)
}
