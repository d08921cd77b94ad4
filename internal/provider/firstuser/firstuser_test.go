package firstuser_test

import (
	"testing"
	"time"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/firstuser"
	"github.com/coderplane/coderplane/internal/provider/operatoraccess"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// newEnv has a Coder with no user, and so no token.
func newEnv(t testing.TB) *ct.Env { return ct.NewEmpty(t, firstuser.Kind, operatoraccess.Kind) }

func question() *v1alpha1.FirstUser {
	return &v1alpha1.FirstUser{ObjectMeta: ct.Meta("coder"), Spec: v1alpha1.FirstUserSpec{ManagedResourceSpec: ct.Spec()}}
}

func TestFirstUser(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"SetUp": {Reason: "It should follow Coder's answer both ways, and soon notice a first user.", Run: func(e *ct.Env) {
			cr := question()
			e.Expect(e.Apply(cr), v1alpha1.ReasonNotFound, "/setup")
			e.Equal("the answer", new(false), cr.Status.AtProvider.Exists)
			e.Advance(time.Hour)
			e.Equal("the wait", 10*time.Second, ct.Get(e.Reconcile(cr))(e).RequeueAfter)

			e.Ready(ct.OperatorAccess())
			e.Expect(cr, ct.Available)
			e.Equal("the answer", new(true), cr.Status.AtProvider.Exists)

			e.ResetCoder()
			e.Expect(cr, v1alpha1.ReasonNotFound)
			e.Equal("the answer", new(false), cr.Status.AtProvider.Exists)
		}},
	})
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Ask": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				e.Ready(ct.OperatorAccess())
				return e.Apply(question())
			},
			Assert: func(e *ct.Env) {
				cr := question()
				e.Reload(cr)
				e.Equal("the answer", new(true), cr.Status.AtProvider.Exists)
			},
		},
	})
}
