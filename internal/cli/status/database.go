package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

var (
	volumeClaims = k8s.NewKind[corev1.PersistentVolumeClaim]("v1", "PersistentVolumeClaim")
	// backupErrors reads the one field of a Backup that the function has no use for.
	backupErrors = k8s.Kind[struct {
		metav1.ObjectMeta `json:"metadata"`

		Status struct {
			Error string `json:"error"`
		} `json:"status"`
	}]{TypeMeta: cnpg.Backups.TypeMeta}
)

// database returns the parts of a control plane's own database, and its backups.
func (r *reader) database(ctx context.Context, xr *composite) (parts, backups []Part) {
	if s := xr.Status.Database; s != nil && s.ID != "" && !annotation.DatabaseID(s.ID).Composed() {
		return nil, nil
	}
	for _, c := range composed(ctx, r, xr, cnpg.Clusters) {
		parts, backups = append(parts, r.postgres(ctx, c)), append(backups, r.backups(ctx, xr, c.Name)...)
	}
	// Kubernetes' roles view and edit cover the pods, but not the Cluster.
	if slices.Contains(r.forbidden, cnpg.Clusters.Kind) {
		parts = r.instances(ctx, names.Cluster(xr.Name))
	}
	return parts, backups
}

// verification returns the group that says whether backups restore, and whether there is one.
func (r *reader) verification(ctx context.Context, xr *composite) (Part, bool) {
	var parts []Part
	scratch := func(o *manifest.Object) bool { return xr.controls(o) && cli.Scratch(o) && !cli.TriesEdit(o) }
	for _, c := range find(ctx, r, cnpg.Clusters, k8s.LabelManagedBy, scratch) {
		p := r.postgres(ctx, c)
		p.Summary = phrase("scratch copy", p.Summary)
		parts = append(parts, p)
	}
	g, ok := group("Verification", parts, xr.Status.Conditions, []platform.ConditionType{platform.TypeBackupVerified})
	if s := xr.Status.Database; s != nil {
		g.Summary = phrase(labelled("last verified", s.LastVerifiedBackup), labelled("ended", s.LastVerifiedBackupTime))
	}
	return g, ok
}

// postgres returns a Cluster with its instances.
func (r *reader) postgres(ctx context.Context, c *cnpg.Cluster) Part {
	p := clusterPart(c)
	if !p.Well {
		p.LastEvent = r.lastEvent(ctx, c, nil)
	}
	p.Parts = r.instances(ctx, c.Name)
	return p
}

func clusterPart(c *cnpg.Cluster) Part {
	s := c.Status
	p := Part{Kind: c.Kind, Name: c.Name, Summary: phrase(
		fmt.Sprintf("%d/%d ready", s.ReadyInstances, c.Spec.Instances), labelled("primary", s.CurrentPrimary))}
	switch {
	case c.DeletionTimestamp != nil:
		return p.unwell(stateTerminating, "")
	case c.Annotations[cnpg.AnnotationHibernation] == "on":
		return p.unwell("Hibernating", "")
	case c.Serves() && c.Ready():
		return p.ready()
	}
	p.Summary = phrase(p.Summary, s.Phase)
	return p.unwell(stateNotReady, "")
}

// instances returns a Cluster's pods, those of its Jobs included, and its volume claims.
func (r *reader) instances(ctx context.Context, cluster string) []Part {
	parts := r.pods(ctx, cnpg.LabelCluster, cluster, false)
	for _, c := range selected(ctx, r, volumeClaims, cnpg.LabelCluster, cluster) {
		size := cmp.Or(c.Status.Capacity[corev1.ResourceStorage], c.Spec.Resources.Requests[corev1.ResourceStorage])
		p := Part{
			Kind: c.Kind, Name: c.Name, Summary: size.String(),
			Well: c.Status.Phase == corev1.ClaimBound, State: string(cmp.Or(c.Status.Phase, corev1.ClaimPending)),
		}
		if !p.Well {
			p.LastEvent = r.lastEvent(ctx, c, nil)
		}
		parts = append(parts, p)
	}
	return parts
}

// backups returns a Cluster's schedule, its last good Backup, and the latest if that is another.
func (r *reader) backups(ctx context.Context, xr *composite, cluster string) (parts []Part) {
	for _, s := range composed(ctx, r, xr, cnpg.ScheduledBackups) {
		p := Part{Kind: s.Kind, Name: s.Name, Summary: phrase(s.Spec.Schedule, s.Spec.Method)}.ready()
		if s.Spec.Suspend {
			p = p.unwell("Suspended", "")
		}
		parts = append(parts, p)
	}

	all := selected(ctx, r, cnpg.Backups, cnpg.LabelCluster, cluster)
	newestFirst := func(a, b *cnpg.Backup) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) }
	slices.SortStableFunc(all, newestFirst)
	for i, b := range all {
		p := Part{Kind: b.Kind, Name: b.Name, Summary: labelled("ended", b.Status.StoppedAt)}
		switch {
		case b.Completed():
			p.Well, p.State = true, "Completed"
			return append(parts, p)
		case i > 0:
		case b.Failed():
			p.LastError = r.backupError(ctx, cluster, b.Name)
			parts = append(parts, p.unwell("Failed", ""))
		default:
			p.Summary = b.Status.Phase
			parts = append(parts, p.unwell(stateWaiting, ""))
		}
	}
	return parts
}

func (r *reader) backupError(ctx context.Context, cluster, name string) string {
	for _, b := range selected(ctx, r, backupErrors, cnpg.LabelCluster, cluster) {
		if b.Name == name {
			return podstatus.Quote(b.Status.Error, nil)
		}
	}
	return ""
}
