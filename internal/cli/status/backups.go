package status

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// A backupWithError has the one field of a Backup that package cnpg leaves out, since the function has no use for it.
type backupWithError struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		Error string `json:"error"`
	} `json:"status"`
}

var backupsWithErrors = k8s.Kind[backupWithError]{TypeMeta: cnpg.Backups.TypeMeta}

// schedules returns a control plane's ScheduledBackups.
func (r *reader) schedules(ctx context.Context, xr *composite) []Part {
	var parts []Part
	for _, schedule := range composed(ctx, r, xr, cnpg.ScheduledBackups) {
		summary := commaList(schedule.Spec.Schedule, schedule.Spec.Method)
		part := Part{Kind: schedule.Kind, Name: schedule.Name, Summary: summary}.ready()
		if schedule.Spec.Suspend {
			part = part.unwell("Suspended", "")
		}
		parts = append(parts, part)
	}
	return parts
}

// latestBackups returns a Cluster's newest Backup, and if that has not completed, the newest that has.
func (r *reader) latestBackups(ctx context.Context, clusterName string) []Part {
	backups := selected(ctx, r, cnpg.Backups, cnpg.LabelCluster, clusterName)
	if len(backups) == 0 {
		return nil
	}
	newestFirst := func(a, b *cnpg.Backup) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) }
	slices.SortStableFunc(backups, newestFirst)

	parts := []Part{r.backup(ctx, clusterName, backups[0])}
	if newestCompleted := slices.IndexFunc(backups, (*cnpg.Backup).Completed); newestCompleted > 0 {
		parts = append(parts, r.backup(ctx, clusterName, backups[newestCompleted]))
	}
	return parts
}

func (r *reader) backup(ctx context.Context, clusterName string, backup *cnpg.Backup) Part {
	part := Part{Kind: backup.Kind, Name: backup.Name, Summary: labelled("ended", backup.Status.StoppedAt)}
	switch {
	case backup.Completed():
		return part.well("Completed")
	case backup.Failed():
		part.LastError = r.backupError(ctx, clusterName, backup.Name)
		return part.unwell("Failed", "")
	}
	part.Summary = backup.Status.Phase
	return part.unwell(stateWaiting, "")
}

func (r *reader) backupError(ctx context.Context, clusterName, backupName string) string {
	for _, backup := range selected(ctx, r, backupsWithErrors, cnpg.LabelCluster, clusterName) {
		if backup.Name == backupName {
			return podstatus.Quote(backup.Status.Error, nil)
		}
	}
	return ""
}

// verification returns the section that says whether backups restore. While one is being restored to find that out, it
// has the scratch Cluster.
func (r *reader) verification(ctx context.Context, xr *composite) section {
	verifiesBackup := func(object *manifest.Object) bool {
		return xr.controls(object) && cli.Scratch(object) && !cli.TriesEdit(object)
	}
	var parts []Part
	for _, scratch := range find(ctx, r, cnpg.Clusters, k8s.LabelManagedBy, verifiesBackup) {
		part := r.postgres(ctx, scratch)
		part.Summary = commaList("scratch copy", part.Summary)
		parts = append(parts, part)
	}

	verification := newSection("Verification", parts, platform.TypeBackupVerified)
	if status := xr.Status.Database; status != nil {
		verification.summary = commaList(
			labelled("last verified", status.LastVerifiedBackup),
			labelled("ended", status.LastVerifiedBackupTime),
		)
	}
	return verification
}
