package controlplane

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// workspacesCondition passes on what the provider has found when it compared Coder's records with the cluster. A copy
// has none, since the workspaces that it knows are its original's, and go on changing.
func workspacesCondition(facts *Facts, isCopy bool) plan.Conditions {
	found := facts.operator.workspacesMatch
	if isCopy || found.Reason == "" {
		return nil
	}
	var cause *plan.Cause
	if found.Status != corev1.ConditionTrue {
		cause = plan.Because(v1alpha1.Reason(found.Reason), "%s", found.Message)
	}
	return plan.Conditions{cause.Condition(v1alpha1.TypeWorkspacesMatch)}
}
