package template_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

func TestRolloutPassesOverAMissingVolume(t *testing.T) {
	e := newEnv(t)
	e.CoderRunsIn(ct.Namespace)
	cr := live(e, home)
	ids := []uuid.UUID{workspace(e, "a", stop), workspace(e, "b", stop)}
	lost := e.RecordVolume("a", ct.Namespace)
	e.Must(e.Kube.Create(e.Context(), e.RecordVolume("b", ct.Namespace)))

	e.Expect(rollOut(e, cr, home+"edited", 1), ct.Available)
	e.Equal("the workspaces", []string{left, moved}, states(e, ids...))
	e.Equal("the reason", v1alpha1.ReasonVolumeMissing, string(cr.GetCondition(rolledOut).Reason))

	e.Must(e.Kube.Create(e.Context(), lost))
	e.Expect(cr, ct.Available)
	e.Equal("the workspaces once it is restored", []string{moved, moved}, states(e, ids...))
}
