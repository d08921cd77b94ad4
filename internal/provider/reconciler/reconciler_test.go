package reconciler_test

import (
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, provider.Kinds...)
	e.Fake.SeedLicense()
	return e
}

func wait(e *ct.Env, mg reconciler.Managed) time.Duration {
	return ct.Get(e.Reconcile(mg))(e).RequeueAfter
}

func givesUp(reason string, lose func(*ct.Env)) ct.Story {
	return ct.Story{
		Reason: "A deletion that can't succeed says why, tries for the stated time, and then leaves a revocation.",
		Run: func(e *ct.Env) {
			cr := ct.ProxyRegistration("edge")
			e.Ready(cr)
			lose(e)
			e.Delete(cr)
			e.Expect(cr, reason)
			e.Advance(ct.DeletionTimeout - 20*time.Second)
			e.Equal("the next try is no later than the deadline", true, wait(e, cr) <= 20*time.Second)
			e.Expect(cr, reason)
			e.Advance(20 * time.Second)
			e.Expect(cr, ct.Gone)
			e.Equal("the last event", string(reconciler.EventRevocationPending), e.Events[len(e.Events)-1])
			e.Equal("revocations", 1, len(e.Revocations()))
		},
	}
}

func TestDeletion(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"ServerGone": givesUp(v1alpha1.ReasonUnreachable, func(e *ct.Env) { e.Down = true }),
		"ConfigGone": givesUp(
			v1alpha1.ReasonConfigMissing,
			func(e *ct.Env) { e.Delete(&v1alpha1.ProviderConfig{ObjectMeta: ct.Meta(ct.Config)}) },
		),
		"SecretGone":  givesUp(v1alpha1.ReasonCredentialsMissing, func(e *ct.Env) { e.DeleteSecret(ct.Config) }),
		"LicenceGone": givesUp(v1alpha1.ReasonNotEntitled, func(e *ct.Env) { e.Must(e.Admin.DeleteLicense(e.Context(), 1)) }),
		"Abandoned": {Reason: "One that takes no access away is given up, with a warning.", Run: func(e *ct.Env) {
			cr := ct.Template("starter")
			e.Ready(cr)
			e.DeleteWhileDown(cr)
			e.Equal("the last event", string(reconciler.EventAbandoned), e.Events[len(e.Events)-1])
			e.Equal("revocations", 0, len(e.Revocations()))
		}},
		"Late": {Reason: "A provider that was down past the deadline still tries once.", Run: func(e *ct.Env) {
			cr := ct.ProxyRegistration("edge")
			e.Ready(cr)
			e.Equal("proxies before", []string{"edge"}, e.Fake.ProxyNames())
			e.Delete(cr)
			e.Advance(time.Hour)
			e.Expect(cr, ct.Gone)
			e.Equal("proxies after", []string{}, e.Fake.ProxyNames())
		}},
	})
}

func TestReconciler(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"NotReadyForAnUnseenSpec": {
			Reason: "Ready is true only after a reconcile has seen the current spec in Coder.",
			Run: func(e *ct.Env) {
				cr := ct.User("admin")
				e.Ready(cr)
				cr.Spec.ForProvider.Name = "Admin"
				e.Equal("the next reconcile comes at once", true, wait(e, e.Apply(cr)) < time.Second)
				e.Reload(cr)
				e.Equal("Ready", xpv2.ConditionReason(v1alpha1.ReasonUpdating), cr.GetCondition(xpv2.TypeReady).Reason)
			},
		},
		"ObservedGeneration": {
			Reason: "It moves once an edit is in force or needs a person, and not while Coder is away.",
			Run: func(e *ct.Env) {
				cr := ct.ProxyRegistration("edge")
				e.Ready(cr)
				e.Down = true
				e.Expect(e.Apply(cr), v1alpha1.ReasonUnreachable)
				e.Equal("observedGeneration while Coder is away", int64(1), cr.Status.ObservedGeneration)
				e.DeleteSecret(ct.Config)
				e.Expect(cr, v1alpha1.ReasonCredentialsMissing)
				e.Equal("observedGeneration", int64(2), cr.Status.ObservedGeneration)
			},
		},
		"ObserveOnly": {Reason: "Nothing is changed, and drift is reported.", Run: func(e *ct.Env) {
			e.Ready(ct.User("admin"))
			cr := ct.User("admin")
			cr.Name, cr.Spec.ManagedResourceSpec, cr.Spec.ForProvider.Roles = "watcher", ct.Spec(
				xpv2.ManagementActionObserve,
			), &[]string{}
			e.Expect(e.Apply(cr), v1alpha1.ReasonUpdating, "managementPolicies")
			e.Equal("roles", []string{"owner"}, cr.Status.AtProvider.Roles)
		}},
		"QuietWhileWaiting": {Reason: "Retries write nothing, and slow down to the poll.", Run: func(e *ct.Env) {
			e.Down = true
			cr := e.Apply(ct.User("admin"))
			e.Expect(cr, v1alpha1.ReasonUnreachable, "http://coder.invalid")
			writes := e.Writes
			e.Equal("the first wait is short", true, wait(e, cr) < ct.Poll/4)
			e.Advance(time.Hour)
			e.Equal("a later wait", ct.Poll, wait(e, cr))
			e.Equal("writes", writes, e.Writes)
		}},
		"StatusSurvivesUpdate": {Reason: "Adding the finalizer keeps what Observe has found.", Run: func(e *ct.Env) {
			o := existingUser(e)
			cr := o.resource.(*v1alpha1.User)
			cr.Spec.ForProvider.Email, cr.Spec.ForProvider.AdoptExisting = "moved@example.com", true
			wait(e, e.Apply(cr))
			e.Reload(cr)
			e.Equal("the ID after one reconcile", o.id, cr.Status.AtProvider.ID)
		}},
		"ReadySaysWhy": {
			Reason: "A failed Create keeps its reason, where the managed reconciler would say Creating.",
			Run: func(e *ct.Env) {
				cr := ct.User("admin")
				cr.Spec.ForProvider.GeneratedPasswordSecretName = ""
				wait(e, e.Apply(cr))
				e.Reload(cr)
				e.Equal("Ready", xpv2.ConditionReason(v1alpha1.ReasonInvalid), cr.GetCondition(xpv2.TypeReady).Reason)
			},
		},
		"RateLimited": {Reason: "A pause is kept, and doesn't make a ready resource unready.", Run: func(e *ct.Env) {
			cr := ct.User("admin")
			e.Ready(cr)
			e.RetryAfter = 40
			e.Equal("the wait", 40*time.Second, wait(e, cr))
			e.Expect(cr, ct.Available)
			e.Expect(e.Apply(cr), v1alpha1.ReasonRateLimited)
		}},
		"NotAToken": {Reason: "Two lines can't go into a header.", Run: func(e *ct.Env) {
			e.PutSecret(ct.Config, map[string]string{v1alpha1.KeyToken: "first-line\nsecond-line"})
			e.Expect(e.Apply(ct.User("admin")), v1alpha1.ReasonCredentialsRefused, "not a token")
		}},
		"ClusterProviderConfig": {Reason: "It serves only the namespaces that it lists.", Run: func(e *ct.Env) {
			e.Must(
				e.Kube.Create(
					e.Context(),
					&corev1.Secret{
						ObjectMeta: metav1.ObjectMeta{Namespace: "platform", Name: "owner"},
						Data:       e.Secret(ct.Config).Data,
					},
				),
			)
			config := &v1alpha1.ClusterProviderConfig{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
			config.Spec.URL = "http://coder.invalid"
			config.Spec.TokenSecretRef.Namespace, config.Spec.TokenSecretRef.Name = "platform", "owner"
			e.Must(e.Kube.Create(e.Context(), config))
			cr := ct.User("admin")
			cr.Spec.ProviderConfigReference = nil
			e.Expect(e.Apply(cr), v1alpha1.ReasonConfigMissing, "doesn't serve")
			e.Equal("calls", 0, len(e.Calls))
			config.Spec.Namespaces = []string{ct.Namespace}
			e.Must(e.Kube.Update(e.Context(), config))
			e.Expect(cr, ct.Available)
		}},
	})
}
