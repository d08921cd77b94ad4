package operatoraccess_test

import (
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

func TestAwaitIdle(t *testing.T) {
	builtIn := codersdk.ProvisionerKeyUUIDBuiltIn
	ask := func(e *ct.Env, cr *v1alpha1.OperatorAccess, request, timeout string) {
		cr.Annotations = map[string]string{v1alpha1.AnnotationAwaitIdle: request, v1alpha1.AnnotationAwaitIdleTimeout: timeout}
		e.Apply(cr)
	}
	done := func(e *ct.Env, cr *v1alpha1.OperatorAccess, want bool) {
		e.Expect(cr, ct.Available)
		e.Equal("the wait is over", want, cr.Status.AtProvider.AwaitIdle.Done)
	}
	ct.Run(t, newEnv, map[string]ct.Story{
		"Idle": {Reason: "Only the server's own provisioners count, and each request is answered once.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Fake.SeedProvisioner(uuid.New(), codersdk.ProvisionerDaemonBusy)
			e.Fake.SeedProvisioner(builtIn, codersdk.ProvisionerDaemonBusy)
			ask(e, cr, "a", "15m")
			done(e, cr, false)
			e.Fake.SeedProvisioner(builtIn, codersdk.ProvisionerDaemonIdle)
			done(e, cr, true)
			e.Fake.SeedProvisioner(builtIn, codersdk.ProvisionerDaemonBusy)
			done(e, cr, true)
			ask(e, cr, "b", "15m")
			done(e, cr, false)
			ask(e, cr, "", "")
			e.ExpectRest(cr)
			e.Equal("the answer is gone", true, cr.Status.AtProvider.AwaitIdle == nil)
		}},
		"Deadline": {Reason: "A server that is never idle doesn't hold an edit for ever.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Fake.SeedProvisioner(builtIn, codersdk.ProvisionerDaemonBusy)
			ask(e, cr, "a", "15m")
			done(e, cr, false)
			e.Advance(10 * time.Minute)
			done(e, cr, false)
			e.Advance(5 * time.Minute)
			done(e, cr, true)
		}},
		"BadTimeout": {Reason: "It names the annotation.", Run: func(e *ct.Env) {
			cr := ready(e)
			ask(e, cr, "a", "soon")
			e.Expect(cr, v1alpha1.ReasonInvalid, "await-idle-timeout")
		}},
	})
}
