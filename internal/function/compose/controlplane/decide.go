package controlplane

import (
	"cmp"
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Features of a Coder licence.
const featureHighAvailability, featureRoleManagement = "high_availability", "user_role_management"

// Of a decision that is frozen, only the workload, the database and the withdrawal count.
type decision struct {
	workload  *workload.Decision
	database  *database.Decision
	exposure  *exposure.Decision
	rbac      rbac.Decision
	successor successor.Decision
	steps     []step
	inUse     inUse
	// backupWaits is true while an upgrade waits for anything else, so that its backup is fresh when it goes on.
	backupWaits bool
	// needPasswords are the steps for which password sign-in stays on against the spec.
	needPasswords []string
	// asksForOwner is true while a FirstUser is to ask Coder whether it has an owner.
	asksForOwner bool
	// withdrawal is what is taken away from objects that are held as they are.
	withdrawal withdrawal

	databaseID annotation.DatabaseID
	isCopy     bool
}

// rules constrain the Deployment, beside those of the parts.
var rules = []func(spec, *facts) []rollout.Constraint{
	stopWhileSuspended, waitForEarlierPods, waitForEmailVerification, recreateOnRequest, recreateBesideOtherVersion,
}

func decide(s spec, f *facts) (d *decision, err error) {
	d = &decision{database: database.Keep(f.database), databaseID: f.database.ID, isCopy: f.database.Copy()}
	d.withdrawal = withdraw(s, f.access)
	// Without its settings, not even the database can be told.
	constraints := workload.FreezeOnceStarted(f.workload, workload.MissingSettings(f.workload))
	if len(constraints) == 0 {
		if d.database, err = database.Decide(s.database, f.database, f.policy); err != nil {
			return nil, err
		}
	}
	d.exposure, err = exposure.Decide(s.exposure(d.isCopy), f.exposure, closedUntilOwned(s, f))
	constraints = slices.Concat(constraints, d.database.Constraints, d.exposure.Constraints)
	for _, rule := range rules {
		constraints = append(constraints, rule(s, f)...)
	}
	if rollout.Frozen(constraints) != nil { // Nothing is applied, so nothing more is refused.
		if rollout.Frozen(d.database.Constraints) == nil {
			d.database = database.Keep(f.database)
		}
		d.workload = workload.Freeze(f.workload, constraints, append(f.successor.Keys(), d.database.Drop)...)
		return d, nil
	}

	err = cmp.Or(err, refuseBreach(s, f, d), refuseOtherExternalAuth(s, f), refuseGroupsWithoutOIDC(s, f))
	if err != nil {
		return nil, err
	}
	d.rbac = rbac.Decide(s.rbac(d.isCopy), f.rbac)
	if earlierAccountInUse(s, f) && !d.isCopy {
		d.rbac.Keep, d.rbac.Subjects = true, f.rbac.Subjects
	}
	d.steps = decideSteps(s, f, !d.exposure.ServiceTaken)
	d.exposure.OpenFor = openFor(s, f)
	d.asksForOwner = asksForOwner(s, f, !d.exposure.ServiceTaken)
	d.database.Record.Bootstrapped = f.database.Record.Bootstrapped || s.Bootstrap.On() && len(pending(d.steps)) == 0
	if passwordsMayWait(s, f, d) {
		d.needPasswords = pending(slices.DeleteFunc(slices.Clone(d.steps), func(s step) bool { return !s.password }))
	}

	proposal := workload.Propose(s.workload, f.workload, podAdditions(s, f, d), constraints)
	d.successor = successor.Decide(s.successor(), f.successor, editOf(s, f, proposal))
	d.workload = workload.Decide(s.workload, f.workload, proposal, d.successor.Guard(f.successor))
	d.inUse = usedByOldPods(f, d, proposal)
	d.backupWaits = f.database.Upgrading() && (d.successor.Untried || proposal.Allowed.KeepPods)
	return d, nil
}

func podAdditions(s spec, f *facts, d *decision) workload.Additions {
	pod := d.exposure.Pod
	pod.Image, pod.DatabaseSecret, pod.NoAPIAccess = f.database.Image, d.database.Secret, d.isCopy
	pod.Annotations = annotation.Database.With(f.database.ID)
	if d.isCopy { // Its provisioners would stop the original's workspaces.
		pod.Env = slices.Insert(pod.Env, 0, env.Force(env.Text(env.ProvisionerDaemons, "0")))
	}
	pod.Env = slices.Concat(d.database.Env, pod.Env, signOn(s, externalAuthDigits(s, f)))
	if oidcSettingsOf(s, f).letsAnyoneSignUp() {
		pod.Env = append(pod.Env, env.Force(env.Text(envAllowSignups, "false")))
	}
	needed := len(d.needPasswords) > 0
	if needed || f.passwordsRequested && f.workload.Env.IsTrue(env.DisablePasswordAuth) {
		pod.Env = append(pod.Env, env.Force(env.Text(env.DisablePasswordAuth, "false")))
	}
	pod.Annotations = k8s.Merge(pod.Annotations, annotation.PasswordsNeeded.With(needed))
	pod.Urgent = slices.Concat(pod.Urgent, []string{envAllowSignups, envRoleMapping, env.DisablePasswordAuth})
	if tokenIsOnlyWayIn(s, f) {
		pod.Env = append(pod.Env, env.Default(envOwnerTokenLifetime, memberTokenLifetime))
	}
	return pod
}

// tokenIsOnlyWayIn reports whether the operator has no password with which to replace a token that has run out. Coder
// ends an owner's token after a week by default, which a suspension can outlast.
func tokenIsOnlyWayIn(s spec, f *facts) bool {
	if !s.Bootstrap.On() {
		return false
	}
	return f.workload.Env.IsTrue(env.DisablePasswordAuth) || s.Bootstrap.OperatorSecretRef != nil
}

// passwordsMayWait reports whether turning password sign-in off waits for the accounts that need it. After bootstrap,
// or where Coder runs without it already, only the annotation brings it back.
func passwordsMayWait(s spec, f *facts, d *decision) bool {
	first := s.Bootstrap.On() && !d.database.Record.Bootstrapped && !f.passwordsOff
	return first && f.workload.Env.IsTrue(env.DisablePasswordAuth)
}

// externalAuthDigits keeps the services in order for Coder 2.30, which sorts them as text and exits at 10 before 2.
func externalAuthDigits(s spec, f *facts) int {
	if _, given := f.workload.Env.Given(externalAuthPrefix(10, 2) + "CLIENT_ID"); given || len(s.ExternalAuth) > 10 {
		return 2
	}
	return 1
}

func stopWhileSuspended(s spec, _ *facts) []rollout.Constraint {
	return rollout.Stop.If(s.suspended(), v1alpha1.ReasonSuspended, msgSuspended)
}

// A stopped server starts again only once its earlier pods have ended.
func waitForEarlierPods(s spec, f *facts) []rollout.Constraint {
	stopping := slices.ContainsFunc(f.workload.Pods, func(p workload.Pod) bool { return p.Deleted && p.Alive })
	applies := stopping && f.workload.State != rollout.ScaledUp && !s.suspended()
	return rollout.StayDown.If(applies, v1alpha1.ReasonWaiting, msgEarlierPods)
}

func refuseBreach(s spec, f *facts, d *decision) error {
	return cmp.Or(d.database.Breach, f.policy.Workload(&s.Workload, f.database.Image),
		f.policy.Address(&s.Address, d.exposure.Address.Hosts), f.policy.RBAC(s.RBAC, f.rbac.Granted),
		f.policy.Templates(s.Templates))
}

// The user's own variables can add to an entry of spec.externalAuth, or follow the last.
func refuseOtherExternalAuth(s spec, f *facts) error {
	for i, a := range s.ExternalAuth {
		prefix := externalAuthPrefix(i, externalAuthDigits(s, f))
		if v, ok := f.workload.Env.Given(prefix + "ID"); ok && v.Text != a.ID {
			return plan.Invalid(check.Item("spec.externalAuth", i), msgOtherService, v.Field, prefix, len(s.ExternalAuth))
		}
	}
	return nil
}

func refuseGroupsWithoutOIDC(s spec, f *facts) error {
	_, given := f.workload.Env.Given(envIssuer)
	if s.hasAdminGroups() && s.OIDC == nil && !given && workload.MissingSettings(f.workload) == nil {
		return plan.Invalid("spec.bootstrap.adminGroups", msgGroupsNeedOIDC)
	}
	return nil
}
