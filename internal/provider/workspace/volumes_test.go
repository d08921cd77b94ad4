package workspace_test

import (
	"testing"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

func TestMissingVolume(t *testing.T) {
	// stops asks for a stop of a running workspace, whose state has a volume that the cluster lacks.
	stops := func(e *ct.Env, coderNamespace, volumeNamespace string) (cr *v1alpha1.Workspace, restore func()) {
		cr, spec := running(e)
		e.CoderRunsIn(coderNamespace)
		claim := e.RecordVolume("dev", volumeNamespace)
		spec.Running = new(false)
		e.Apply(cr)
		return cr, func() { e.Must(e.Kube.Create(e.Context(), claim)) }
	}
	ct.Run(t, newEnv, map[string]ct.Story{
		"Restored": {Reason: "Even a stop would make an empty volume, so it waits for the real one.", Run: func(e *ct.Env) {
			cr, restore := stops(e, ct.Namespace, ct.Namespace)
			e.ExpectQuiet(cr, v1alpha1.ReasonVolumeMissing, "--empty-volume team/home-dev")
			is(e, "running", 1)
			restore()
			e.ExpectRest(cr)
			is(e, "stopped", 2)
		}},
		"NoRights": {Reason: "What can't be checked isn't built.", Run: func(e *ct.Env) {
			cr, restore := stops(e, ct.Namespace, ct.Namespace)
			restore()
			e.Forbidden = "home-dev"
			e.Expect(cr, v1alpha1.ReasonNotCompared, "coderplane:read-workspaces")
			is(e, "running", 1)
		}},
		"StateNamesAnotherTenant": {Reason: "A state gives no right to look into a namespace.", Run: func(e *ct.Env) {
			cr, _ := stops(e, ct.Namespace, "other")
			e.Forbidden = "home-dev"
			e.Expect(cr, ct.Available)
		}},
		"URLNamesAnotherTenant": {Reason: "Nor does a ProviderConfig's URL.", Run: func(e *ct.Env) {
			cr, _ := stops(e, "other", "other")
			e.Forbidden = "home-dev"
			e.Expect(cr, ct.Available)
		}},
	})
}
