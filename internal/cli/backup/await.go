package backup

import (
	"cmp"
	"context"
	"fmt"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

const pollInterval = time.Second

// await shows the phases of a Backup until it has completed. A timeout of zero waits for ever.
func (s *source) await(
	ctx context.Context, env *cli.Env, kube client.Reader, name string, timeout time.Duration,
) (*cnpg.Backup, error) {
	start := time.Now()
	var shown string
	for {
		backup, progress, err := s.poll(ctx, kube, name)
		if err != nil {
			return nil, err
		}
		if progress != shown {
			env.Progress("%6s  Backup/%s: %s", time.Since(start).Round(time.Second), name, progress)
			shown = progress
		}
		if backup != nil && backup.Completed() {
			return backup, nil
		}
		if timeout > 0 && time.Since(start) >= timeout {
			return nil, fmt.Errorf(msgTimedOut, name, timeout)
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf(msgInterrupted, name, context.Cause(ctx))
		case <-time.After(pollInterval):
		}
	}
}

// poll reads a Backup once, and says how far it is. It fails only if waiting longer is of no use, so the Backup is nil
// after an error that may pass.
func (s *source) poll(
	ctx context.Context, kube client.Reader, name string,
) (backup *cnpg.Backup, progress string, err error) {
	stored := manifest.New(cnpg.Backups.APIVersion, cnpg.Backups.Kind, s.GetNamespace(), name)
	err = kube.Get(ctx, client.ObjectKeyFromObject(stored), stored)
	if kerrors.IsNotFound(err) {
		return nil, "", fmt.Errorf(msgNoBackup, name, s.GetNamespace())
	}
	if kerrors.IsForbidden(err) || kerrors.IsUnauthorized(err) {
		return nil, "", fmt.Errorf("cannot get Backup %q: %w", name, err)
	}
	backup = &cnpg.Backup{}
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, backup)
	}
	if err != nil {
		// An API server restarts now and then, and the backup goes on meanwhile.
		return nil, fmt.Sprintf("warning: %v", err), nil
	}

	if !names.IsClusterOf(s.GetName(), backup.Spec.Cluster.Name) {
		return nil, "", fmt.Errorf(msgOtherCluster, name, backup.Spec.Cluster.Name, s.database.ClusterName)
	}
	phase := cmp.Or(backup.Status.Phase, "waiting for CloudNativePG")
	if backup.Failed() {
		reason := podstatus.Quote(manifest.String(stored, "status", "error"), nil)
		return nil, "", fmt.Errorf(msgFailed, name, cmp.Or(reason, phase))
	}
	return backup, phase, nil
}
