package backup

import (
	"context"
	"errors"
	"slices"

	"k8s.io/utils/ptr"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/cnpg"
)

// A source is the control plane to back up, with the objects that it has composed for its database. They are read in
// place of the spec, since only they show the defaults of its Composition.
type source struct {
	*status.ControlPlane

	database platform.DatabaseStatus
	cluster  *cnpg.Cluster
	schedule *cnpg.ScheduledBackup
	// store is nil if the backups are volume snapshots.
	store *cnpg.ObjectStore
}

// readSource fails unless the control plane has a Cluster of its own, with backups set up.
func readSource(ctx context.Context, controlPlane *status.ControlPlane) (*source, error) {
	database := ptr.Deref(controlPlane.Status.Database, platform.DatabaseStatus{})
	// Only the status shows a database that a variable names, and only the spec one that isn't in use yet.
	id := annotation.DatabaseID(database.ID)
	runsOnExternal := id != "" && !id.Composed()
	asksForExternal := manifest.Child(controlPlane.Object.Object, "spec", "database", "external") != nil
	if runsOnExternal || asksForExternal {
		return nil, errors.New(msgExternal)
	}

	clusters, err := status.Composed(ctx, controlPlane, cnpg.Clusters)
	if err != nil {
		return nil, err
	}
	if len(clusters) == 0 {
		return nil, errors.New(msgNoCluster)
	}
	schedule, err := readSchedule(ctx, controlPlane)
	if err != nil {
		return nil, err
	}
	store, err := readStore(ctx, controlPlane, schedule)
	if err != nil {
		return nil, err
	}
	return &source{
		ControlPlane: controlPlane,
		database:     database,
		cluster:      clusters[0],
		schedule:     schedule,
		store:        store,
	}, nil
}

// readSchedule returns the newest ScheduledBackup, since that of an earlier destination may linger for a moment.
func readSchedule(ctx context.Context, controlPlane *status.ControlPlane) (*cnpg.ScheduledBackup, error) {
	schedules, err := status.Composed(ctx, controlPlane, cnpg.ScheduledBackups)
	if err != nil {
		return nil, err
	}
	if len(schedules) == 0 {
		return nil, errors.New(msgNoSchedule)
	}
	return slices.MaxFunc(schedules, func(a, b *cnpg.ScheduledBackup) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	}), nil
}

// readStore returns the ObjectStore that a schedule writes to, or nil if it takes snapshots.
func readStore(
	ctx context.Context, controlPlane *status.ControlPlane, schedule *cnpg.ScheduledBackup,
) (*cnpg.ObjectStore, error) {
	name, _ := schedule.Spec.PluginConfiguration.Folder()
	if name == "" {
		return nil, nil
	}
	stores, err := status.Composed(ctx, controlPlane, cnpg.ObjectStores)
	if err != nil {
		return nil, err
	}
	for _, store := range stores {
		if store.Name == name {
			return store, nil
		}
	}
	return nil, errors.New(msgNotSetUp)
}
