package status

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// deployments returns the one that serves and any preflight, each with its pods.
func (r *reader) deployments(ctx context.Context, xr *composite) (parts []Part) {
	for _, d := range composed(ctx, r, xr, k8s.Deployments) {
		preflight := coderpod.IsPreflight(d.Annotations[xcrd.AnnotationKeyCompositionResourceName])
		p := deploymentPart(d, preflight)
		for _, c := range d.Status.Conditions {
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
				p = p.unwell(c.Reason, "")
				p.LastError = podstatus.Quote(c.Message, nil)
			}
		}
		p.Parts = r.pods(ctx, coderpod.LabelDeployment, names.LabelValue(d.Name), preflight)
		parts = append(parts, p)
	}
	return parts
}

func deploymentPart(d *appsv1.Deployment, preflight bool) Part {
	s, want, image := d.Status, ptr.Deref(d.Spec.Replicas, 1), coderpod.Container(&d.Spec.Template).Image
	p := Part{Kind: d.Kind, Name: d.Name, Summary: phrase(fmt.Sprintf("%d/%d ready", s.ReadyReplicas, want), image)}
	switch {
	case preflight:
		p.Summary = phrase("serves nobody", labelled("tries", image))
		return p.unwell("Preflight", "")
	case d.Spec.Paused:
		return p.unwell("Paused", "")
	case want == 0:
		return p.unwell("Stopped", "")
	case s.ObservedGeneration < d.Generation, s.UpdatedReplicas < want, s.Replicas > want:
		return p.unwell("RollingOut", "")
	case s.ReadyReplicas < want:
		return p.unwell(stateNotReady, "")
	}
	return p.ready()
}
