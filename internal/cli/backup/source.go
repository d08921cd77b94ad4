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

// newSource returns a source that has only what the control plane's status says.
func newSource(controlPlane *status.ControlPlane) *source {
	database := ptr.Deref(controlPlane.Status.Database, platform.DatabaseStatus{})
	return &source{ControlPlane: controlPlane, database: database}
}

// readSource fails unless the control plane has a Cluster of its own, with backups set up.
func readSource(ctx context.Context, controlPlane *status.ControlPlane) (*source, error) {
	src := newSource(controlPlane)
	if src.isExternal() {
		return nil, errors.New(msgExternal)
	}

	clusters, err := status.Composed(ctx, controlPlane, cnpg.Clusters)
	if err != nil {
		return nil, err
	}
	// Going back leaves others beside the one that Coder runs on.
	isInUse := func(cluster *cnpg.Cluster) bool { return cluster.Name == src.database.ClusterName }
	inUse := slices.IndexFunc(clusters, isInUse)
	if inUse < 0 {
		return nil, errors.New(msgNoCluster)
	}
	src.cluster = clusters[inUse]

	src.schedule, err = readSchedule(ctx, controlPlane, src.cluster.Name)
	if err != nil {
		return nil, err
	}
	src.store, err = readStore(ctx, controlPlane, src.schedule)
	if err != nil {
		return nil, err
	}
	return src, nil
}

// isExternal reports whether the control plane's database is the user's own.
func (s *source) isExternal() bool {
	// Only the status shows a database that a variable names, and only the spec one that isn't in use yet.
	id := annotation.DatabaseID(s.database.ID)
	runsOnExternal := id != "" && !id.Composed()
	asksForExternal := manifest.Child(s.Object.Object, "spec", "database", "external") != nil
	return runsOnExternal || asksForExternal
}

// readSchedule returns a Cluster's newest ScheduledBackup, since that of an earlier destination may linger for a
// moment.
func readSchedule(
	ctx context.Context, controlPlane *status.ControlPlane, cluster string,
) (*cnpg.ScheduledBackup, error) {
	schedules, err := status.Composed(ctx, controlPlane, cnpg.ScheduledBackups)
	if err != nil {
		return nil, err
	}
	schedules = slices.DeleteFunc(schedules, func(schedule *cnpg.ScheduledBackup) bool {
		return schedule.Spec.Cluster.Name != cluster
	})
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
