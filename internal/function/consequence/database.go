package consequence

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/edit"
)

// parametersReadAtStart are those of PostgreSQL that a user may set, and that it doesn't reload.
var parametersReadAtStart = strings.Fields(`
	autovacuum_freeze_max_age autovacuum_max_workers autovacuum_multixact_freeze_max_age autovacuum_worker_slots
	commit_timestamp_buffers dynamic_shared_memory_type huge_page_size huge_pages io_max_combine_limit
	io_max_concurrency io_method max_active_replication_origins max_connections max_files_per_process
	max_locks_per_transaction max_logical_replication_workers max_notify_queue_pages max_pred_locks_per_transaction
	max_prepared_transactions max_replication_slots max_wal_senders max_worker_processes min_dynamic_shared_memory
	multixact_member_buffers multixact_offset_buffers notify_buffers old_snapshot_threshold reserved_connections
	serializable_buffers shared_buffers shared_memory_type subtransaction_buffers superuser_reserved_connections
	track_activity_query_size track_commit_timestamp transaction_buffers wal_buffers wal_decode_buffer_size wal_level
	wal_log_hints`)

// database says what happens to the instances and the data of a composed database.
func database(e edit.Edit) []edit.Consequence {
	stores := changes[cnpg.ObjectStore](e, cnpg.ObjectStores.Kind)
	sidecarChanges := slices.ContainsFunc(stores, changesSidecar)

	var all []edit.Consequence
	for _, cluster := range changes[cnpg.Cluster](e, cnpg.Clusters.Kind) {
		all = slices.Concat(all, databaseData(cluster), databaseRestart(cluster, sidecarChanges))
	}
	return all
}

// databaseData says whether the database stops or starts, and what the edit takes from the safety of its data.
func databaseData(cluster change[cnpg.Cluster]) []edit.Consequence {
	before, after := cluster.before, cluster.after

	var all []edit.Consequence
	if retained(before) && !retained(after) {
		all = append(all, edit.Warns.Saying(msgNotRetained, after.Kind, after.Name))
	}
	switch {
	case !hibernates(before) && hibernates(after):
		all = append(all, edit.Stops.Saying(msgStops, "the database"))
	case hibernates(before) && !hibernates(after):
		all = append(all, edit.Starts.Saying(msgStarts, "the database"))
	}
	if removed := before.Spec.Instances - after.Spec.Instances; removed > 0 {
		all = append(all, edit.Deletes.Saying(msgFewerInstances, removed, before.Spec.Instances))
	}
	return all
}

// databaseRestart says whether CloudNativePG restarts the instances.
func databaseRestart(cluster change[cnpg.Cluster], sidecarChanges bool) []edit.Consequence {
	before, after := cluster.before.Spec, cluster.after.Spec

	restart := edit.Restarts.Saying(msgRestartsDatabase)
	// A standby that this edit adds is no help yet.
	if before.Instances == 1 || after.Instances == 1 {
		restart = edit.Restarts.Saying(msgRestartsOnlyInstance)
	}
	if sidecarChanges || replacesInstancePods(before, after) {
		return []edit.Consequence{restart}
	}

	// PostgreSQL restarts for a parameter in the pod that it has.
	var all []edit.Consequence
	parameters := changedParameters(before.PostgreSQL.Parameters, after.PostgreSQL.Parameters)
	switch {
	case slices.ContainsFunc(parameters, isReadAtStart):
		all = append(all, restart)
	case slices.ContainsFunc(parameters, belongsToExtension):
		all = append(all, edit.Restarts.Saying(msgMayRestart))
	}
	if awaitsNewInstancePods(before, after) {
		all = append(all, edit.Warns.Saying(msgOnlyNewPods))
	}
	return all
}

// replacesInstancePods reports whether a field changes that CloudNativePG holds its pods to.
func replacesInstancePods(before, after cnpg.ClusterSpec) bool {
	var noResources corev1.ResourceRequirements
	gainsVolume := before.WALStorage == nil && after.WALStorage != nil
	return gainsVolume ||
		before.ImageName != after.ImageName ||
		differ(ptr.Deref(before.Resources, noResources), ptr.Deref(after.Resources, noResources)) ||
		differ(before.Plugins, after.Plugins) ||
		differ(before.Affinity, after.Affinity) ||
		differ(before.TopologySpreadConstraints, after.TopologySpreadConstraints)
}

// awaitsNewInstancePods reports whether a field changes that CloudNativePG gives only to a pod that it makes anyway.
func awaitsNewInstancePods(before, after cnpg.ClusterSpec) bool {
	return before.PriorityClassName != after.PriorityClassName ||
		differ(before.ServiceAccountTemplate, after.ServiceAccountTemplate)
}

// changesSidecar reports whether the backup plugin's container in each instance changes. The store's certificate
// authority is a volume of that.
func changesSidecar(store change[cnpg.ObjectStore]) bool {
	before, after := store.before.Spec, store.after.Spec
	return differ(before.Sidecar, after.Sidecar) || differ(before.Configuration.EndpointCA, after.Configuration.EndpointCA)
}

// changedParameters returns the names of those that are added, removed or given another value.
func changedParameters(before, after map[string]string) []string {
	all := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	return slices.DeleteFunc(all, func(name string) bool { return before[name] == after[name] })
}

func isReadAtStart(parameter string) bool {
	return slices.Contains(parametersReadAtStart, strings.ToLower(parameter))
}

// belongsToExtension is true of a name such as pg_stat_statements.track.
func belongsToExtension(parameter string) bool { return strings.Contains(parameter, ".") }

// differ compares as the API server does, to which 1000m is 1, and an empty list is none.
func differ[T any](a, b T) bool { return !equality.Semantic.DeepEqual(a, b) }
