package database

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/names"
)

// Locate returns the spec with the names that its Clusters have in the cluster. It also returns the Secret with the
// database's URL, unless the user gives that as a variable. Observe needs that Secret among the workload's Sources.
func Locate(state *observed.State, spec Spec, coder *workload.Facts, last *v1alpha1.DatabaseStatus) (Spec, []env.Use) {
	if _, given := coder.Env.Given(env.DatabaseURL); given {
		return spec, nil
	}
	// A source that can't be read yet may name an external database, in a cluster that has no Clusters to ask for.
	if spec.External != nil || len(coder.Env.Unreadable()) > 0 {
		return spec, []env.Use{spec.Secret()}
	}

	status := ptr.Deref(last, v1alpha1.DatabaseStatus{})
	previous := previousID(state, coder, status)
	spec.cluster = observePresentName(state, spec, previous, status.ClusterName)
	spec.source = observeSourceName(state, spec)
	if spec.revertsFrom(spec.cluster) && ranOn(previous, observed.Get(state, cnpg.Clusters, spec.cluster)) {
		spec.leaving = spec.cluster
		spec.cluster = spec.revertedName()
	}
	return spec, []env.Use{spec.Secret()}
}

// ranOn reports whether Coder was last on a Cluster, which may have vanished, or else on no database at all. If it was
// on another, that move is confirmed and made first.
func ranOn(previous annotation.DatabaseID, cluster *cnpg.Cluster) bool {
	if cluster == nil {
		return previous.Composed()
	}
	return previous == "" || previous.Is(clusterID(cluster))
}

// observePresentName returns the name of the Cluster that has the control plane's present data. The spec has no say in
// it, so no edit moves Coder to a Cluster that it has left. shown is the name in the status.
func observePresentName(state *observed.State, spec Spec, previous annotation.DatabaseID, shown string) string {
	reverted := observeReverted(state, spec)
	latest := latestOf(reverted)

	// The pod template knows of a switch one pass before the Cluster and the status do.
	for _, cluster := range reverted {
		wasLeft := annotation.Succession.Read(cluster) > 0 && cluster != latest
		if clusterID(cluster) == previous && !wasLeft {
			return cluster.Name
		}
	}
	switch {
	case spec.isReverted(shown):
		// It counts even if it has vanished, which a person must then confirm.
		return shown
	case latest != nil:
		return latest.Name
	default:
		return observeFirstName(state, spec.Workload.Composite.Name, spec.backupRef() != "")
	}
}

// observeFirstName returns the name of a control plane's first Cluster. A long name has a second form, which is for a
// Cluster that is restored from a Backup. The form that exists counts.
func observeFirstName(state *observed.State, controlPlane string, fromBackup bool) string {
	usual := names.Cluster(controlPlane)
	restored := names.RestoredCluster(controlPlane)
	if usual == restored || observed.Get(state, cnpg.Clusters, usual) != nil {
		return usual
	}
	if observed.Get(state, cnpg.Clusters, restored) != nil || fromBackup {
		return restored
	}
	return usual
}

// observeSourceName returns the name of the Cluster that the spec clones, or "".
func observeSourceName(state *observed.State, spec Spec) string {
	original := spec.ClonedFrom()
	if original == "" {
		return ""
	}
	clone := observed.Get(state, cnpg.Clusters, spec.name())
	if clone == nil {
		if latest := latestOf(listReverted(state, original)); latest != nil {
			return latest.Name
		}
		return observeFirstName(state, original, false)
	}

	// A clone that exists stays one of the Cluster that it was made from, even if its original goes back afterwards.
	for _, source := range clone.Spec.ExternalClusters {
		name := strings.TrimSuffix(source.ConnectionParameters["host"], "-rw")
		if names.IsRevertedCluster(original, name) {
			return name
		}
	}
	return observeFirstName(state, original, false)
}

// observeReverted returns the Clusters that going back has made for this control plane.
func observeReverted(state *observed.State, spec Spec) []*cnpg.Cluster {
	var all []*cnpg.Cluster
	for _, key := range state.Keys.With(keyRevertedCluster) {
		if cluster, _ := observed.ByKey(state, cnpg.Clusters, key); cluster != nil {
			all = append(all, cluster)
		}
	}
	// While the first Cluster is composed, so is any that has followed it. That spares Crossplane a list at rest.
	if slices.Contains(state.Keys, keyCluster) {
		return all
	}
	for _, cluster := range listReverted(state, state.Composite.Name) {
		isComposed := slices.Contains(state.Keys, spec.clusterKey(cluster.Name))
		if !isComposed && annotation.RetainedFor.Read(cluster) == state.Composite.String() {
			all = append(all, cluster)
		}
	}
	return all
}

// listReverted returns the Clusters that going back has made for a control plane of some name, whoever owns them now.
func listReverted(state *observed.State, controlPlane string) []*cnpg.Cluster {
	all := observed.List(state, cnpg.Clusters, labelInstance, names.LabelValue(controlPlane))
	return slices.DeleteFunc(all, func(cluster *cnpg.Cluster) bool {
		return !names.IsRevertedCluster(controlPlane, cluster.Name)
	})
}

// latestOf returns the Cluster that Coder was last switched to, or nil if it was switched to none of them.
func latestOf(clusters []*cnpg.Cluster) *cnpg.Cluster {
	var latest *cnpg.Cluster
	var highest int
	for _, cluster := range clusters {
		if number := annotation.Succession.Read(cluster); number > highest {
			latest = cluster
			highest = number
		}
	}
	return latest
}
