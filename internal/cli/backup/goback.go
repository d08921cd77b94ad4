package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/names"
)

// goBack prints the control plane's manifest with the edit that takes it back to a backup.
func (c *Cmd) goBack(ctx context.Context, env *cli.Env, kube client.Reader, controlPlane *status.ControlPlane) error {
	// The status is all that this needs, so it works while Coder is down, and even if its Cluster is gone.
	src := newSource(controlPlane)
	target, err := src.revertTarget(ctx, env, kube, c.From, c.Timeout)
	if err != nil {
		return fmt.Errorf(msgCannotGoBack, controlPlane, err)
	}

	edits := []fieldEdit{
		{path: "spec.image", value: target.Image},
		{path: "spec.database.imageName", value: target.ImageName},
		{path: "spec.database.revertTo.backupRef.name", value: target.Name},
		{path: "spec.database.revertTo.fromCluster", value: src.database.ClusterName},
	}
	// The confirmation of the upgrade that is undone must not stand for the next try at it.
	if src.GetAnnotations()[platform.AnnotationConfirmUpgrade] != "" {
		path := "metadata.annotations[" + platform.AnnotationConfirmUpgrade + "]"
		edits = append(edits, fieldEdit{path: path, value: cmp.Or(names.CoderVersion(target.Image), "none")})
	}
	edited := asApplied(src.Object)
	var changed []string
	for _, edit := range edits {
		if edit.value == "" {
			continue
		}
		if err := fieldpath.Pave(edited.Object).SetValue(edit.path, edit.value); err != nil {
			return fmt.Errorf("cannot write the manifest: %w", err)
		}
		changed = append(changed, edit.path+": "+edit.value)
	}

	paragraphs := []string{
		fmt.Sprintf(msgGoBackTitle, target.Name, cmp.Or(target.Time, "an unknown time"), src.database.ClusterName),
		msgGoBackEdit + "\n  " + strings.Join(changed, "\n  "),
	}
	if target.Image == "" {
		env.Warn("%s", msgVersionUnknown)
		paragraphs = append(paragraphs, "Warning: "+msgVersionUnknown)
	}
	env.WarnOfSecrets(edited)
	if _, err := fmt.Fprint(env.Out, asComments(paragraphs)); err != nil {
		return err
	}
	return env.PrintObjects(cli.YAML, edited)
}

// A fieldEdit sets one field of a manifest, unless its value is unknown.
type fieldEdit struct{ path, value string }

// revertTarget describes the Backup of a name, or else that before the last upgrade. It has the images that the
// manifest is to name.
func (s *source) revertTarget(
	ctx context.Context, env *cli.Env, kube client.Reader, name string, timeout time.Duration,
) (platform.BackupStatus, error) {
	if s.isExternal() {
		return platform.BackupStatus{}, errors.New(msgExternalGoBack)
	}
	if s.database.ClusterName == "" {
		return platform.BackupStatus{}, errors.New(msgNoCluster)
	}

	// The plugin may have deleted this one's Backup, which the function can do without.
	if upgrade := s.database.UpgradeBackup; upgrade != nil && (name == "" || name == upgrade.Name) {
		return *upgrade, nil
	}
	if name == "" {
		return platform.BackupStatus{}, errors.New(msgNoUpgrade)
	}
	backup, err := s.await(ctx, env, kube, name, timeout)
	if err != nil {
		return platform.BackupStatus{}, err
	}
	return platform.BackupStatus{Name: name, Time: backup.Status.StoppedAt, Image: annotation.LastImage.Read(backup)}, nil
}
