package controlplane

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

type facts struct {
	workload  *workload.Facts
	database  *database.Facts
	exposure  *exposure.Facts
	successor *successor.Facts
	rbac      rbac.Facts
	policy    policy.Policy

	// last and upgrading are what the last pass reported.
	last      status
	upgrading plan.Condition
	// passwordsRequested is the user's annotation. passwordsOff is true if Coder runs without them on this database.
	passwordsRequested, passwordsOff bool

	// earlierAccount is true while another ServiceAccount than the pods' has rights, and earlierPods if pods may use it.
	earlierAccount, earlierPods bool

	configTaken bool
	// initializers are those that were made for this database, by key. Another's status would mislead.
	initializers map[string]initializer
	// hasOwner is true if the operator has made an owner, or has met one.
	hasOwner  bool
	firstUser firstUserFacts
	access    access
	// operator is the status of the OperatorAccess.
	operator provider.OperatorAccessObservation
}

// firstUserFacts are those of the FirstUser, which asks Coder whether it has an owner.
type firstUserFacts struct {
	// composed is true if there is one for this database, and leftOver if there is one for another.
	composed, leftOver bool
	// exists is Coder's last answer, or nil. failure says why there is none, if the provider has tried.
	exists  *bool
	failure string
}

type initializer struct {
	managed.Facts

	// initialized is true if it has been Ready once, and active if it is a template that runs in Coder.
	initialized, active bool
	user                *provider.User
	template            *provider.Template
}

// entitled reports whether Coder is known to have a feature, which takes operator access.
func (f *facts) entitled(feature string) bool { return slices.Contains(f.operator.Features, feature) }

// observe also completes the names in the spec.
func observe(o *observed.State, s spec, last status) (spec, *facts) {
	f := &facts{
		policy: policy.Observe(o), last: last, upgrading: o.Conditions.Get(v1alpha1.TypeUpgrading),
		passwordsRequested: o.Annotations[v1alpha1.AnnotationAllowPasswordAuth] == "true",
	}
	f.workload = workload.Observe(o, s.workload, append(s.exposure(false).Secrets(), env.UsesOfVars(signOn(s, 1))...)...)
	s.database, f.database = database.Observe(o, s.database, f.workload, last.Database)
	f.exposure = exposure.Observe(o, s.exposure(f.database.Copy()), f.workload, last.AddressStatus)
	f.successor = successor.Observe(o, s.successor(), f.workload)
	f.rbac = rbac.Observe(o, s.rbac(f.database.Copy()))
	f.earlierAccount = f.workload.HasEarlierAccount() || len(f.rbac.Subjects) > 1
	f.earlierPods = f.earlierAccount && workload.ObserveEarlierPods(o, s.workload, f.workload)
	f.configTaken = s.Bootstrap.On() && managed.ConfigTaken(o, s.workload)
	f.observeInitializers(o)
	f.firstUser = observeFirstUser(o, f.database.ID)
	f.access = observeAccess(o)
	setUp := f.hasOwner || !s.Bootstrap.On() && f.workload.Serving
	f.database.Blank = f.database.Origin == annotation.OriginNew && !setUp
	if f.workload.Env.IsTrue(env.DisablePasswordAuth) && f.database.InUse() && !f.database.Record.Bootstrapped {
		f.passwordsOff = workload.ObserveCurrentEnv(o, f.workload).IsTrue(env.DisablePasswordAuth)
	}
	return s, f
}

func (f *facts) observeInitializers(o *observed.State) {
	f.initializers = map[string]initializer{}
	if r, i := observeInitializer(o, f.database.ID, providerkind.OperatorAccesses, keyOperator); r != nil {
		ready := r.GetCondition(xpv2.TypeReady)
		f.hasOwner = i.initialized || ready.Status == corev1.ConditionTrue || ready.Reason == provider.ReasonOwnerExists
		f.initializers[keyOperator] = i
		f.operator = r.Status.AtProvider
	}
	if r, i := observeInitializer(o, f.database.ID, providerkind.Licenses, keyLicense); r != nil {
		f.initializers[keyLicense] = i
	}
	for _, key := range o.Keys.With(keyAdmin, keyTemplate) {
		if r, i := observeInitializer(o, f.database.ID, providerkind.Users, key); r != nil {
			i.user = r
			f.initializers[key] = i
		} else if r, i := observeInitializer(o, f.database.ID, providerkind.Templates, key); r != nil {
			i.template, i.active = r, r.Status.AtProvider.ActiveVersionID != ""
			f.initializers[key] = i
		}
	}
}

func observeFirstUser(o *observed.State, id annotation.DatabaseID) firstUserFacts {
	r, i := observeInitializer(o, id, providerkind.FirstUsers, keyFirstUser)
	if r == nil {
		return firstUserFacts{leftOver: slices.Contains(o.Keys, keyFirstUser)}
	}
	return firstUserFacts{composed: true, exists: r.Status.AtProvider.Exists, failure: i.State.Message}
}

// observeAccess looks only at composed objects, so it asks Crossplane for nothing, and works for a refused spec.
func observeAccess(o *observed.State) access {
	a := access{entrances: exposure.ObserveEntrances(o)}
	for _, key := range o.Keys.With(keyAdmin) {
		if user, _ := observed.ByKey(o, providerkind.Users, key); user != nil {
			a.admins = append(a.admins, composedAdmin{key: key, user: user, database: annotation.Database.Read(user)})
		}
	}
	return a
}

func observeInitializer[T any, R providerkind.Resource[T]](
	o *observed.State, id annotation.DatabaseID, kind k8s.Kind[T], key string,
) (R, initializer) {
	r, f := managed.Observe[T, R](o, kind, key)
	if r == nil || r.GetDeletionTimestamp() != nil || annotation.Database.Read(r) != id {
		return nil, initializer{}
	}
	return r, initializer{Facts: f, initialized: annotation.Initialized.Read(r)}
}
