package workspace_test

import (
	"testing"
	"time"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// A template's rollout skips a pinned workspace, and moves it once the pin has gone. The resource doesn't move it back.
func TestRollout(t *testing.T) {
	e := newEnv(t)
	cr, spec := dev()
	spec.TemplateVersion, spec.Running = publish(e, ""), new(false)
	e.Ready(cr)
	publish(e, "edited")
	e.Advance(time.Hour)

	tpl := ct.Template("starter")
	e.Reload(tpl)
	tpl.Spec.ForProvider.Test, tpl.Spec.ForProvider.SkipRehearsal = &v1alpha1.TemplateTest{}, false
	tpl.Spec.ForProvider.Rollout = &v1alpha1.TemplateRollout{Strategy: v1alpha1.RolloutStopped}
	e.Ready(tpl)
	is(e, "stopped", 2)

	spec.TemplateVersion = ""
	e.Ready(cr)
	e.Expect(tpl, ct.Available)
	e.ExpectRest(cr)
	is(e, "stopped", 3)
	e.Equal("outdated", false, cr.Status.AtProvider.Outdated)
}
