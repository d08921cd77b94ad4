package backup

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/k8s"
)

// take begins a backup, and returns its name.
func (s *source) take(ctx context.Context, kube client.Client) (string, error) {
	if err := s.checkCanBackUp(); err != nil {
		return "", err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(s.newBackup())
	if err != nil {
		return "", fmt.Errorf("cannot encode the Backup: %w", err)
	}
	created := &manifest.Object{Object: fields}
	if err := kube.Create(ctx, created); err != nil {
		return "", fmt.Errorf("cannot create a Backup: %w", err)
	}
	return created.GetName(), nil
}

// checkCanBackUp refuses at a time when a backup would fail, or could not be trusted.
func (s *source) checkCanBackUp() error {
	hibernates := s.cluster.Annotations[cnpg.AnnotationHibernation] == "on"
	if s.Status.Phase == platform.PhaseSuspended || hibernates {
		return errors.New(msgSuspended)
	}
	// Nothing tells which version's schema a backup would hold in the middle of an upgrade.
	if meta.IsStatusConditionTrue(manifest.Conditions(s.Object), string(platform.TypeUpgrading)) {
		return errors.New(msgUpgrading)
	}
	if !s.cluster.Serves() || s.cluster.Restarts() {
		return fmt.Errorf(msgNotServing, s.cluster.Name)
	}
	// The function suspends the schedule until the Cluster can take a backup. One that comes earlier fails for good.
	if s.schedule.Spec.Suspend {
		return errors.New(msgNotSetUp)
	}
	return nil
}

// newBackup returns the Backup that the schedule would make, but from the primary, since a replica may lag.
func (s *source) newBackup() *cnpg.Backup {
	backup := &cnpg.Backup{TypeMeta: cnpg.Backups.TypeMeta, Spec: s.schedule.Spec.BackupSpec}
	backup.Spec.Target = cnpg.TargetPrimary
	backup.Namespace = s.GetNamespace()
	backup.GenerateName = s.cluster.Name + "-manual-"
	// The function finds the Backups of a Cluster by this label.
	backup.Labels = map[string]string{cnpg.LabelCluster: s.cluster.Name}
	// The operator is an owner, so going back to this Backup needn't close Coder's routes until it has asked for one.
	hasOwner := s.operatorSecret() != ""
	// After an upgrade, --from must still know which Coder wrote this data.
	backup.Annotations = k8s.Merge(annotation.LastImage.With(s.Status.Image), annotation.HasOwner.With(hasOwner))
	return backup
}
