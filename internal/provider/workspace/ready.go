package workspace

import (
	"context"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// judge says why the workspace isn't ready, if it isn't. Retried tells whether a failed build will be.
func (e *external) judge(ctx context.Context, retried bool) error {
	b, running := e.workspace.LatestBuild, e.spec.Running
	switch {
	case b.Job.Status.Active():
		e.Waiting = underWay(b)
	case coder.Failed(b.Job):
		why, err := e.failure(ctx)
		if e.Waiting = reconciler.Problemf(v1alpha1.ReasonBuildFailed, msgLeftFailed, b.Transition, why); retried {
			e.Waiting = reconciler.Problemf(v1alpha1.ReasonBuildFailed, msgBuildFailed, b.Transition, why)
		}
		return err
	case b.Transition != start && running != nil && *running:
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonStopped, msgStopped, cause(b))
	case b.Transition == start && running != nil && !*running:
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonStarted, msgStarted, cause(b))
	case b.Transition == start:
		e.Waiting = judgeAgents(coder.Agents(b))
	}
	return nil
}

func underWay(b codersdk.WorkspaceBuild) *reconciler.Problem {
	if m := b.MatchedProvisioners; b.Job.Status == codersdk.ProvisionerJobPending && m != nil && m.Available == 0 {
		return reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoProvisioner, codersdk.ProvisionerKeyTags(b.Job.Tags))
	}
	return reconciler.Problemf(v1alpha1.ReasonBuilding, msgBuilding, b.Transition, b.Job.Status)
}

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
