package status

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/k8s"
)

var volumeClaims = k8s.NewKind[corev1.PersistentVolumeClaim]("v1", "PersistentVolumeClaim")

// database returns the parts of a control plane's own database, and its backups.
func (r *reader) database(ctx context.Context, xr *composite) (parts, backups []Part) {
	status := ptr.Deref(xr.Status.Database, platform.DatabaseStatus{})
	isExternal := status.ID != "" && !annotation.DatabaseID(status.ID).Composed()
	if isExternal {
		return nil, nil
	}

	clusters := composed(ctx, r, xr, cnpg.Clusters)
	// Kubernetes' roles view and edit cover the pods, but not the Cluster.
	if r.isForbidden(cnpg.Clusters.Kind) && status.ClusterName != "" {
		return r.instances(ctx, status.ClusterName), nil
	}
	for _, postgres := range clusters {
		parts = append(parts, r.postgres(ctx, postgres))
		// Going back leaves others beside the one that Coder runs on, whose backups would only mislead.
		if len(clusters) > 1 && postgres.Name != status.ClusterName {
			continue
		}
		backups = append(backups, r.schedules(ctx, xr)...)
		backups = append(backups, r.latestBackups(ctx, postgres.Name)...)
	}
	return parts, backups
}

// postgres returns a Cluster with its instances.
func (r *reader) postgres(ctx context.Context, postgres *cnpg.Cluster) Part {
	part := postgresPart(postgres)
	if !part.Well {
		part.LastEvent = r.lastEvent(ctx, postgres, nil)
	}
	part.Parts = r.instances(ctx, postgres.Name)
	return part
}

func postgresPart(postgres *cnpg.Cluster) Part {
	status := postgres.Status
	instances := fmt.Sprintf("%d/%d ready", status.ReadyInstances, postgres.Spec.Instances)
	summary := commaList(instances, labelled("primary", status.CurrentPrimary))
	part := Part{Kind: postgres.Kind, Name: postgres.Name, Summary: summary}

	switch {
	case postgres.DeletionTimestamp != nil:
		return part.unwell(stateTerminating, "")
	case postgres.Annotations[cnpg.AnnotationHibernation] == "on":
		return part.unwell("Hibernating", "")
	case postgres.Serves() && postgres.Ready():
		return part.ready()
	}
	part.Summary = commaList(summary, status.Phase)
	return part.unwell(stateNotReady, "")
}

// instances returns a Cluster's pods, those of its Jobs included, and its volume claims.
func (r *reader) instances(ctx context.Context, clusterName string) []Part {
	parts := r.pods(ctx, cnpg.LabelCluster, clusterName)
	for _, claim := range selected(ctx, r, volumeClaims, cnpg.LabelCluster, clusterName) {
		parts = append(parts, r.volumeClaim(ctx, claim))
	}
	return parts
}

func (r *reader) volumeClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) Part {
	size := cmp.Or(claim.Status.Capacity[corev1.ResourceStorage], claim.Spec.Resources.Requests[corev1.ResourceStorage])
	part := Part{Kind: claim.Kind, Name: claim.Name, Summary: size.String()}

	phase := cmp.Or(claim.Status.Phase, corev1.ClaimPending)
	if phase == corev1.ClaimBound {
		return part.well(string(phase))
	}
	part.LastEvent = r.lastEvent(ctx, claim, nil)
	return part.unwell(string(phase), "")
}
