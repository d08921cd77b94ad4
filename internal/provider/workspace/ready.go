package workspace

import (
	"github.com/coder/coder/v2/codersdk"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// whyNotReady judges the workspace by its last build, and returns nil if it is ready. failure is the error of a build
// that failed, and retried tells whether that build will be tried again.
func whyNotReady(f facts, failure string, retried bool) *reconciler.Problem {
	b := f.lastBuild()
	started := b.Transition == start
	switch {
	case b.Job.Status.Active():
		return underWay(b)
	case coder.Failed(b.Job) && retried:
		return reconciler.Problemf(v1alpha1.ReasonBuildFailed, msgBuildFailed, b.Transition, failure)
	case coder.Failed(b.Job):
		return reconciler.Problemf(v1alpha1.ReasonBuildFailed, msgLeftFailed, b.Transition, failure)
	case !started && ptr.Deref(f.spec.Running, false):
		return reconciler.Problemf(v1alpha1.ReasonStopped, msgStopped, cause(b))
	case started && !ptr.Deref(f.spec.Running, true):
		return reconciler.Problemf(v1alpha1.ReasonStarted, msgStarted, cause(b))
	case started:
		return judgeAgents(coder.Agents(b))
	default:
		return nil
	}
}

func underWay(b codersdk.WorkspaceBuild) *reconciler.Problem {
	noneAvailable := b.MatchedProvisioners != nil && b.MatchedProvisioners.Available == 0
	if b.Job.Status == codersdk.ProvisionerJobPending && noneAvailable {
		return reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoProvisioner, codersdk.ProvisionerKeyTags(b.Job.Tags))
	}
	return reconciler.Problemf(v1alpha1.ReasonBuilding, msgBuilding, b.Transition, b.Job.Status)
}

// cause says who or what made a build.
func cause(b codersdk.WorkspaceBuild) string {
	switch b.Reason {
	case codersdk.BuildReasonAutostart, codersdk.BuildReasonAutostop, codersdk.BuildReasonDormancy:
		return "Coder's " + string(b.Reason)
	}
	return "someone"
}

// judgeAgents quotes no agent's log, where the owner's scripts may print secrets.
func judgeAgents(agents []codersdk.WorkspaceAgent) (p *reconciler.Problem) {
	for _, a := range agents {
		if coder.ScriptFailed(a) {
			return reconciler.Problemf(v1alpha1.ReasonAgentFailed, msgScriptFailed, a.Name)
		}
		if lack := coder.WhyAgentNotReady(a); lack != "" && p == nil {
			p = reconciler.Problemf(v1alpha1.ReasonAgentNotReady, "%s", lack)
		}
	}
	return p
}
