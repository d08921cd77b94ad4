package controlplane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/prose"
)

func report(s spec, f *facts, d *decision, objects plan.Objects) *plan.Plan {
	w := workload.Report(s.workload, f.workload, d.workload, objects)
	if d.workload.Frozen() {
		if startedUpgrade(f) { // The next pass could no longer tell.
			w.Conditions = append(w.Conditions, migrating(f.workload.LastImage).TrueCondition(v1alpha1.TypeUpgrading))
		}
		db := rollout.Frozen(d.database.Constraints).Report(v1alpha1.TypeDatabaseReady)
		p, out := plan.New(objects, db, w), f.last
		out.WorkloadStatus = workload.Status(s.workload, f.workload, p)
		out.Phase = v1alpha1.PhaseDegraded
		return p.With(out)
	}

	out := status{Initializers: pending(d.steps), AdminUsers: adminUsers(s, f)}
	if len(d.steps) > 0 && d.steps[0].done {
		out.OperatorTokenSecretRef = new(s.operatorToken())
	}
	hasAccess := out.OperatorTokenSecretRef != nil
	db, dbStatus := database.Report(s.database, f.database, d.database)
	exposed, address := exposure.Report(s.exposure(d.isCopy), f.exposure, d.exposure, objects)
	if d.inUse.held {
		address.URL, address.AccessURL = cmp.Or(f.last.URL, address.URL), cmp.Or(f.last.AccessURL, address.AccessURL)
	}
	signOn := signOnFault(s, f, len(w.Unready) == 0).Report(v1alpha1.TypeSignOnReady)
	p := plan.New(objects, db, exposed, signOn, initialized(s, f, d.steps), w, f.policy.Report(), plan.Report{
		Conditions: append(upgrading(s, f, podsKeptFor(d), len(w.Unready) == 0), licensed(s, f, hasAccess)...),
		Warnings:   slices.Concat(advice(s, f, d, hasAccess), d.successor.Warnings(), templateWarnings(s, f)),
	})
	p.Warn(alerts.Warnings(alerting(s, d))...)
	out.WorkloadStatus, out.AddressStatus, out.Database = workload.Status(s.workload, f.workload, p), address, dbStatus
	if s.suspended() {
		out.Phase = v1alpha1.PhaseSuspended
	}
	return p.With(out)
}

func adminUsers(s spec, f *facts) (all []v1alpha1.AdminUserStatus) {
	if !s.Bootstrap.On() {
		return nil
	}
	for _, u := range s.Bootstrap.AdminUsers {
		seen := cmp.Or(f.initializers[adminKey(u)].user, &provider.User{}).Status.AtProvider
		all = append(all, v1alpha1.AdminUserStatus{Username: u.Username, PasswordSecretName: seen.PasswordSecretName})
	}
	return all
}

// initialized sets Initialized for the steps that have never completed, and CoderSynced for the rest. Ready waits
// for the former, and for an edit of the latter until the provider has applied it or found why it can't.
func initialized(s spec, f *facts, steps []step) (r plan.Report) {
	if len(steps) == 0 {
		return r
	}
	var first, failed, awaited *plan.Cause
	for i, step := range steps {
		if i == 0 { // The provider's cures name its own fields.
			step.state.Message = cmp.Or(operatorMessages[step.state.Reason], step.state.Message)
		}
		if !step.done || !step.state.Concluded {
			r.Unready = append(r.Unready, step.desired.Key)
		}
		if !step.done {
			first = graver(first, step.state.Failure(v1alpha1.ReasonInitializing, step.name))
		} else if !s.suspended() {
			failed = graver(failed, step.state.Failure(v1alpha1.ReasonWaiting, step.name))
		}
		if step.removal || step.done && !step.state.Concluded {
			awaited = cmp.Or(awaited, managed.Awaited(v1alpha1.ReasonWaiting, step.name))
		}
	}
	if !steps[0].done && !f.workload.Serving {
		first = plan.Because(v1alpha1.ReasonInitializing, msgNotStarted)
	} else if names := pending(steps); len(names) > 0 {
		first = cmp.Or(first, managed.Awaited(v1alpha1.ReasonInitializing, prose.List(names)))
	}
	later := cmp.Or(failed, awaited)
	if failed != nil && awaited != nil { // An edit that keeps failing keeps Ready false.
		failed.Stuck = failed.Reason == provider.ReasonFailed
	}
	r.Conditions = plan.Conditions{first.Condition(v1alpha1.TypeInitialized), later.Condition(v1alpha1.TypeCoderSynced)}
	return r
}

// graver returns the first cause, unless that is a template on its way, which must hide no fault.
func graver(first, second *plan.Cause) *plan.Cause {
	onItsWay := func(c *plan.Cause) bool {
		return c.Reason == provider.ReasonTesting || c.Reason == provider.ReasonAwaitingApproval
	}
	if first == nil || second != nil && onItsWay(first) && !onItsWay(second) {
		return second
	}
	return first
}

// podsKeptFor returns why the old pods stay, if they do.
func podsKeptFor(d *decision) *plan.Cause {
	if d.workload.Rollout.Effect == rollout.KeepPods {
		return d.workload.Rollout.Cause
	}
	return d.successor.Cause
}

// upgrading holds from the first step of an upgrade until the new version is ready.
func upgrading(s spec, f *facts, held *plan.Cause, ready bool) plan.Conditions {
	db, cause := f.database, cmp.Or(held, database.AwaitedBackup(s.database, f.database))
	goesOn := f.upgrading.Reason == v1alpha1.ReasonMigrating && db.Record.Image == db.Image
	switch {
	case s.suspended():
		return nil
	case db.Upgrading():
		stopping := plan.Because(v1alpha1.ReasonStoppingOldVersion, msgStoppingOld, db.Image)
		cause = cmp.Or(database.UnconfirmedUpgrade(s.database, db), cause, stopping)
	case !ready && (startedUpgrade(f) || goesOn):
		cause = migrating(db.Image)
	default:
		return nil
	}
	return plan.Conditions{cause.TrueCondition(v1alpha1.TypeUpgrading)}
}

// startedUpgrade reports whether the new version has started since the last pass, rather than been called off.
func startedUpgrade(f *facts) bool {
	started := f.workload.LastImage
	return f.upgrading.Reason == v1alpha1.ReasonStoppingOldVersion && started != "" && started != f.last.Image
}

func migrating(image string) *plan.Cause {
	return plan.Because(v1alpha1.ReasonMigrating, msgMigrating, image)
}

func licensed(s spec, f *facts, hasAccess bool) plan.Conditions {
	var cause *plan.Cause
	switch {
	case !hasAccess || !s.replicated() && !s.hasAdminGroups() && len(f.operator.LicenseErrors) == 0:
		return nil
	case s.hasAdminGroups() && !f.entitled(featureRoleManagement):
		cause = plan.Because(v1alpha1.ReasonNotEntitled, msgNoRoleManagement)
	case s.replicated() && !f.entitled(featureHighAvailability):
		cause = plan.Because(v1alpha1.ReasonNotEntitled, msgNoHighAvailability)
	case len(f.operator.LicenseErrors) > 0:
		cause = plan.Because(v1alpha1.ReasonLicenseError, msgLicenseError, strings.Join(f.operator.LicenseErrors, " "))
	}
	return plan.Conditions{cause.Condition(v1alpha1.TypeLicensed)}
}

// advice names what is allowed, but likely a mistake.
func advice(s spec, f *facts, d *decision, hasAccess bool) (warnings []string) {
	warn := func(applies bool, message string) {
		if applies {
			warnings = append(warnings, message)
		}
	}
	b, user, db := s.Bootstrap, f.workload.Env, f.database
	warn(f.passwordsRequested && user.IsTrue(env.DisablePasswordAuth), msgPasswordsOn)
	warn(len(d.needPasswords) > 0, fmt.Sprintf(msgPasswordsNeeded, prose.List(d.needPasswords)))
	given := func(variable string) bool { _, ok := user.Given(variable); return ok }
	warn(signsInWith(s, v1alpha1.LoginGitHub) && !given(envGitHubClient) && !user.IsTrue(envGitHubDefault), msgNoGitHub)
	warn(signsInWith(s, v1alpha1.LoginOIDC) && s.OIDC == nil && !given(envIssuer), msgNoOIDC)
	warn(s.replicated() && (!b.On() || hasAccess && !f.entitled(featureHighAvailability)), msgReplicas)
	warn(b.On() && len(b.AdminUsers)+len(b.AdminGroups) == 0, msgNoAdmin)
	unchecked := d.asksForOwner && f.ownership() == ownerUnknown && f.published()
	warn(unchecked && f.firstUser.failure != "", fmt.Sprintf(msgOwnerUnchecked, f.firstUser.failure))
	warn(s.hasAdminGroups() && passesRolesThrough(user), msgRoleMapping)
	warn(b.On() && user.IsTrue(env.RedirectToAccessURL), msgRedirect)
	warn(s.in.Settings.WarnWithoutBackup && db.ID.Composed() && s.database.Backup == nil, msgNoBackup)
	return warnings
}

func signsInWith(s spec, loginType string) bool {
	uses := func(u v1alpha1.AdminUser) bool { return u.LoginType == loginType }
	return s.Bootstrap.On() && slices.ContainsFunc(s.Bootstrap.AdminUsers, uses)
}

// passesRolesThrough reports whether the user's own mapping lets a group make its members what its name says.
func passesRolesThrough(user env.User) bool {
	v, set := user.Lookup(envRoleMapping)
	if !set || v.Missing != "" {
		return false
	}
	var mapping map[string][]string
	_ = yaml.Unmarshal([]byte(v.Text), &mapping) // Coder reads it as YAML, and says so itself if it is none.
	return slices.ContainsFunc(siteRoles, func(role string) bool {
		_, mapped := mapping[role]
		return !mapped
	})
}
