package status

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// deployments returns the Deployment that serves and that of any rehearsal, each with its pods.
func (r *reader) deployments(ctx context.Context, xr *composite) []Part {
	var parts []Part
	for _, deployment := range composed(ctx, r, xr, k8s.Deployments) {
		part := deploymentPart(deployment)
		// A pod that the API server refuses, over a quota for example, shows nowhere but here.
		for _, condition := range deployment.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				part = part.unwell(condition.Reason, "")
				part.LastError = podstatus.Quote(condition.Message, nil)
			}
		}
		part.Parts = r.pods(ctx, coderpod.LabelDeployment, names.LabelValue(deployment.Name))
		parts = append(parts, part)
	}
	return parts
}

func deploymentPart(deployment *appsv1.Deployment) Part {
	part := Part{Kind: deployment.Kind, Name: deployment.Name}
	image := coderpod.Container(&deployment.Spec.Template).Image
	if coderpod.IsRehearsal(deployment.Spec.Template.Spec) {
		part.Summary = commaList("serves nobody", labelled("tries", image))
		return part.unwell("Rehearsal", "")
	}

	status := deployment.Status
	wanted := ptr.Deref(deployment.Spec.Replicas, 1)
	part.Summary = commaList(fmt.Sprintf("%d/%d ready", status.ReadyReplicas, wanted), image)

	editUnseen := status.ObservedGeneration < deployment.Generation
	replacingPods := status.UpdatedReplicas < wanted || status.Replicas > wanted
	switch {
	case deployment.Spec.Paused:
		return part.unwell("Paused", "")
	case wanted == 0:
		return part.unwell("Stopped", "")
	case editUnseen || replacingPods:
		return part.unwell("RollingOut", "")
	case status.ReadyReplicas < wanted:
		return part.unwell(stateNotReady, "")
	}
	return part.ready()
}
