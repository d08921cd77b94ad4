package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/podstatus"
)

const interval = time.Second

// A source is a control plane with what it has composed. Only that shows the defaults of its Composition.
type source struct {
	*status.ControlPlane

	database platform.DatabaseStatus
	cluster  *cnpg.Cluster
	schedule *cnpg.ScheduledBackup
	// store is nil for snapshots.
	store *cnpg.ObjectStore
}

func readSource(ctx context.Context, cp *status.ControlPlane) (*source, error) {
	s := &source{ControlPlane: cp, database: ptr.Deref(cp.Status.Database, platform.DatabaseStatus{})}
	clusters, err := status.Composed(ctx, cp, cnpg.Clusters)
	switch id := annotation.DatabaseID(s.database.ID); {
	case id != "" && !id.Composed(), manifest.Child(cp.Object.Object, "spec", "database", "external") != nil:
		return nil, errors.New(msgExternal)
	case err != nil:
		return nil, err
	case len(clusters) == 0:
		return nil, errors.New(msgNoCluster)
	}
	schedules, err := status.Composed(ctx, cp, cnpg.ScheduledBackups)
	if err != nil {
		return nil, err
	}
	if len(schedules) == 0 {
		return nil, errors.New(msgNoSchedule)
	}
	// That of an earlier destination may linger for a moment.
	s.cluster, s.schedule = clusters[0], slices.MaxFunc(schedules, func(a, b *cnpg.ScheduledBackup) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	if name, _ := s.schedule.Spec.PluginConfiguration.Folder(); name != "" {
		stores, err := status.Composed(ctx, cp, cnpg.ObjectStores)
		i := slices.IndexFunc(stores, func(store *cnpg.ObjectStore) bool { return store.Name == name })
		if i < 0 {
			return nil, cmp.Or(err, errors.New(msgNotSetUp))
		}
		s.store = stores[i]
	}
	return s, nil
}

// take begins a backup, and returns its name.
func (s *source) take(ctx context.Context, kube client.Client) (string, error) {
	switch {
	case s.Status.Phase == platform.PhaseSuspended, s.cluster.Annotations[cnpg.AnnotationHibernation] == "on":
		return "", errors.New(msgSuspended)
	// Nothing tells which version's schema such a backup would hold.
	case meta.IsStatusConditionTrue(manifest.Conditions(s.Object), string(platform.TypeUpgrading)):
		return "", errors.New(msgUpgrading)
	case !s.cluster.Serves(), s.cluster.Restarts():
		return "", fmt.Errorf(msgNotServing, s.cluster.Name)
	case s.schedule.Spec.Suspend:
		return "", errors.New(msgNotSetUp)
	}

	b := &cnpg.Backup{TypeMeta: cnpg.Backups.TypeMeta, Spec: s.schedule.Spec.BackupSpec}
	b.Spec.Target = cnpg.TargetPrimary
	b.Namespace, b.GenerateName = s.GetNamespace(), s.cluster.Name+"-manual-"
	b.Labels = map[string]string{cnpg.LabelCluster: s.cluster.Name}
	b.Annotations = annotation.LastImage.With(s.Status.Image) // For --from, after an upgrade.
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(b)
	if err != nil {
		return "", fmt.Errorf("cannot encode the Backup: %w", err)
	}
	o := &manifest.Object{Object: fields}
	if err := kube.Create(ctx, o); err != nil {
		return "", fmt.Errorf("cannot create a Backup: %w", err)
	}
	return o.GetName(), nil
}

// await shows the phases of a Backup until it has completed.
func (s *source) await(
	ctx context.Context, env *cli.Env, kube client.Reader, name string, timeout time.Duration,
) (*cnpg.Backup, error) {
	start, shown := time.Now(), ""
	for {
		b, o := &cnpg.Backup{}, manifest.New(cnpg.Backups.APIVersion, cnpg.Backups.Kind, s.GetNamespace(), name)
		err := kube.Get(ctx, client.ObjectKeyFromObject(o), o)
		if err == nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, b)
		}
		state := cmp.Or(b.Status.Phase, "waiting for CloudNativePG")
		switch {
		case kerrors.IsNotFound(err):
			return nil, fmt.Errorf(msgNoBackup, name, s.GetNamespace())
		case kerrors.IsForbidden(err), kerrors.IsUnauthorized(err):
			return nil, fmt.Errorf("cannot get Backup %q: %w", name, err)
		case err != nil: // An API server restarts now and then.
			state = "warning: " + err.Error()
		case b.Spec.Cluster.Name != s.cluster.Name:
			return nil, fmt.Errorf(msgOtherCluster, name, b.Spec.Cluster.Name, s.cluster.Name)
		case b.Failed():
			return nil, fmt.Errorf(msgFailed, name, cmp.Or(podstatus.Quote(manifest.String(o, "status", "error"), nil), state))
		}
		if state != shown {
			shown = state
			env.Progress("%6s  Backup/%s: %s", time.Since(start).Round(time.Second), name, state)
		}
		if b.Completed() {
			return b, nil
		}
		if timeout > 0 && time.Since(start) >= timeout {
			return nil, fmt.Errorf(msgTimedOut, name, timeout)
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf(msgInterrupted, name, context.Cause(ctx))
		case <-time.After(interval):
		}
	}
}
