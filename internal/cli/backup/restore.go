package backup

import (
	"cmp"
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/names"
)

// A restore is the manifest that brings a backup back, and what its reader must know.
type restore struct {
	manifest *manifest.Object
	backup   *cnpg.Backup
	// promoted says that the manifest starts a full Coder, and not a copy.
	promoted bool
	// needs are the Secrets and ConfigMaps to create first.
	needs    []string
	warnings []string
}

// restore returns the way back to a Backup that has completed.
func (s *source) restore(ctx context.Context, backup *cnpg.Backup, promote bool) (*restore, error) {
	recovery, err := s.recovery(backup, promote)
	if err != nil {
		return nil, err
	}
	o, err := s.restoreManifest(backup, recovery)
	if err != nil {
		return nil, fmt.Errorf("cannot write the manifest: %w", err)
	}

	warnings := s.warnings(backup)
	// The backup has been taken, so a list that may be incomplete is no reason to withhold the manifest.
	needs, err := s.needs(ctx, o)
	if err != nil {
		warnings = append(warnings, fmt.Sprintf(msgNeedsUnknown, err))
	}
	return &restore{manifest: o, backup: backup, promoted: promote, needs: needs, warnings: warnings}, nil
}

// restoreManifest returns the user's manifest with a recovery, and with the versions and sizes that the data needs. It
// edits the fields as they are stored, since the Go type would lose an empty list that overrides a default.
func (s *source) restoreManifest(backup *cnpg.Backup, recovery *platform.Recovery) (*manifest.Object, error) {
	o := asApplied(s.Object)
	// A suspended control plane would hibernate before it is restored.
	unstructured.RemoveNestedField(o.Object, "spec", "suspended")
	// A new control plane has no Cluster to go back from.
	unstructured.RemoveNestedField(o.Object, "spec", "database", "revertTo")

	coderImage, postgresImage := s.images(backup)
	pinned := map[string]string{
		"spec.image":                    coderImage,
		"spec.database.imageName":       postgresImage,
		"spec.database.storage.size":    s.cluster.Spec.Storage.Requested(),
		"spec.database.walStorage.size": ptr.Deref(s.cluster.Spec.WALStorage, cnpg.Storage{}).Requested(),
	}
	// A restored database has an owner already, so the provider needs an owner's credentials. It refuses a Secret of the
	// operator's own name that it hasn't written, so the user's copy of that Secret has another.
	if operator := s.operatorSecret(); operator != "" {
		pinned["spec.bootstrap.operatorSecretRef.name"] = cmp.Or(ownerSecret(o), names.Object(operator+"-saved"))
	}

	fields := fieldpath.Pave(o.Object)
	for path, value := range pinned {
		if value == "" {
			continue
		}
		if err := fields.SetValue(path, value); err != nil {
			return nil, err
		}
	}
	if err := fields.SetValue("spec.database.recovery", recovery); err != nil {
		return nil, err
	}
	return o, nil
}

// images returns those of Coder and of PostgreSQL at the time of a Backup. Without a record, they are today's.
func (s *source) images(backup *cnpg.Backup) (coder, postgres string) {
	coder = cmp.Or(annotation.LastImage.Read(backup), s.Status.Image)
	postgres = cmp.Or(s.cluster.Status.Image, s.cluster.Spec.ImageName)

	// The status records both for the Backup that the function took before the last upgrade.
	if upgrade := s.database.UpgradeBackup; upgrade != nil && upgrade.Name == backup.Name {
		return cmp.Or(upgrade.Image, coder), cmp.Or(upgrade.ImageName, postgres)
	}
	return coder, postgres
}

// operatorSecret names the Secret in which the provider keeps the operator's credentials, or is "" if there is none.
func (s *source) operatorSecret() string {
	if s.Status.OperatorTokenSecretRef == nil {
		return ""
	}
	return string(s.Status.OperatorTokenSecretRef.Name)
}

// ownerSecret names the Secret from which a manifest takes an owner's credentials, or is "" if there is none.
func ownerSecret(o *manifest.Object) string {
	return manifest.String(o, "spec", "bootstrap", "operatorSecretRef", "name")
}

// warnings say why the manifest may not restore a Backup as it is.
func (s *source) warnings(backup *cnpg.Backup) []string {
	var warnings []string
	if isSnapshot(backup) {
		warnings = append(warnings, msgSnapshot)
	}
	// The function makes a new schedule for each destination, so an older Backup may lie elsewhere.
	if backup.CreationTimestamp.Before(&s.schedule.CreationTimestamp) {
		warnings = append(warnings, msgEarlier)
	}
	// IDs are times, and sort as such.
	if upgrade := s.database.UpgradeBackup; upgrade != nil && backup.Status.BackupID < upgrade.BackupID {
		warnings = append(warnings, fmt.Sprintf(msgBeforeUpgrade, upgrade.Image))
	}
	return warnings
}
