package controlplane

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// report returns the plan: the objects, with the conditions and the status that describe them.
func report(spec Spec, facts *Facts, decision *Decision, objects plan.Objects) *plan.Plan {
	server := workload.Report(spec.workload, facts.workload, decision.workload, objects)
	if decision.frozen() {
		return reportFrozen(spec, facts, decision, objects, server)
	}
	rolledOut := len(server.Unready) == 0
	hasAccess := len(decision.initializers) > 0 && decision.initializers[0].done

	data, databaseStatus := database.Report(spec.database, facts.database, decision.database)
	exposed, address := exposure.Report(spec.exposure(decision.isCopy), facts.exposure, decision.exposure, objects)
	signOn := signOnFault(spec, facts, rolledOut).Report(v1alpha1.TypeSignOnReady)
	bootstrap := reportBootstrap(spec, facts, decision.initializers)
	own := plan.Report{
		Conditions: slices.Concat(
			upgradingCondition(spec, facts, decision, rolledOut),
			licensedCondition(spec, facts, hasAccess),
			workspacesCondition(facts, decision.isCopy),
		),
		Warnings: slices.Concat(
			advice(spec, facts, decision, hasAccess),
			templateWarnings(spec, facts),
			alerts.Warnings(alertsSpec(spec, decision)),
		),
	}
	result := plan.New(objects, data, exposed, signOn, bootstrap, server, facts.policy.Report(), own)

	// Clients take these from the status, and must stay with the old pods for as long as those serve.
	if decision.held.forOldPods {
		address.URL = cmp.Or(facts.last.URL, address.URL)
		address.AccessURL = cmp.Or(facts.last.AccessURL, address.AccessURL)
	}
	next := status{
		WorkloadStatus: workload.Status(spec.workload, facts.workload, result),
		AddressStatus:  address,
		Database:       databaseStatus,
		Initializers:   pending(decision.initializers),
		AdminUsers:     adminStatuses(spec, facts),
		LastRehearsal:  cmp.Or(decision.successor.Rehearsed, facts.last.LastRehearsal),
	}
	if hasAccess {
		next.OperatorTokenSecretRef = new(spec.operatorToken())
	}
	if spec.suspended() {
		next.Phase = v1alpha1.PhaseSuspended
	}
	return result.With(next)
}

// reportFrozen says why nothing is applied, and leaves the status as it was but for the pods.
func reportFrozen(spec Spec, facts *Facts, decision *Decision, objects plan.Objects, server plan.Report) *plan.Plan {
	data := rollout.Frozen(decision.database.Constraints).Report(v1alpha1.TypeDatabaseReady)
	var upgrade plan.Report
	// The status is about to show the new image, so the next pass could no longer tell.
	if newVersionJustStarted(facts) {
		upgrade.Conditions = plan.Conditions{migrating(facts.workload.LastImage).TrueCondition(v1alpha1.TypeUpgrading)}
	}
	result := plan.New(objects, data, server, upgrade)

	next := facts.last
	next.WorkloadStatus = workload.Status(spec.workload, facts.workload, result)
	next.Phase = v1alpha1.PhaseDegraded
	return result.With(next)
}

// These are features of a Coder licence.
const (
	featureHighAvailability = "high_availability"
	featureRoleManagement   = "user_role_management"
)

// licensedCondition returns Licensed, if the spec needs a licence or Coder finds fault with the one that it has. Only
// the operator's access can tell.
func licensedCondition(spec Spec, facts *Facts, hasAccess bool) plan.Conditions {
	licenseErrors := facts.operator.status.LicenseErrors
	matters := spec.replicated() || spec.hasAdminGroups() || len(licenseErrors) > 0
	if !hasAccess || !matters {
		return nil
	}
	var cause *plan.Cause
	switch {
	case spec.hasAdminGroups() && !facts.operator.entitled(featureRoleManagement):
		cause = plan.Because(v1alpha1.ReasonNotEntitled, msgNoRoleManagement)
	case spec.replicated() && !facts.operator.entitled(featureHighAvailability):
		cause = plan.Because(v1alpha1.ReasonNotEntitled, msgNoHighAvailability)
	case len(licenseErrors) > 0:
		cause = plan.Because(v1alpha1.ReasonLicenseError, msgLicenseError, strings.Join(licenseErrors, " "))
	}
	return plan.Conditions{cause.Condition(v1alpha1.TypeLicensed)}
}
