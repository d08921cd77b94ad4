package managed

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// Report sets CoderSynced, Connected, and the condition of readyType, which says if the pods can have the credential.
func (c Credential) Report(readyType v1alpha1.ConditionType, pods *workload.Decision) plan.Report {
	if pods.Frozen() {
		return c.Cause.Report(readyType)
	}

	var report plan.Report
	if c.Value != "" {
		report.Conditions = append(report.Conditions, c.unsynced.Condition(v1alpha1.TypeCoderSynced))
	}
	if c.connection != nil {
		report.Conditions = append(report.Conditions, c.connection.cause.Condition(v1alpha1.TypeConnected))
	}
	report.Conditions = append(report.Conditions, c.Cause.Condition(readyType))

	disconnected := c.connection != nil && c.connection.cause != nil
	unanswered := c.Request && !c.state.Concluded
	if disconnected || unanswered {
		report.Unready = plan.Keys{coderpod.DeploymentKey}
	}
	return report
}
