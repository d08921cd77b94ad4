package inventory

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// clockSkew is how far Coder's clock may be ahead of the API server's.
const clockSkew = time.Minute

// facts are both sides of a comparison.
type facts struct {
	reach      Reach
	workspaces map[string]*Workspace // By ID.
	// states are by workspace ID. A workspace that is accountedFor has no entry.
	states  map[string][]Record
	objects map[Ref]*Object
}

// compare returns the mismatches, in a stable order.
func compare(f facts) []Mismatch {
	var all []Mismatch
	for id, records := range f.states {
		all = append(all, compareRecords(f, f.workspaces[id], records)...)
	}
	all = append(all, compareObjects(f)...)
	slices.SortFunc(all, func(a, b Mismatch) int {
		return cmp.Or(cmp.Compare(a.Whose(), b.Whose()), cmp.Compare(a.Object.String(), b.Object.String()))
	})
	return all
}

// compareRecords finds what a workspace's state has, and the cluster lacks or has otherwise.
func compareRecords(f facts, w *Workspace, records []Record) []Mismatch {
	if !w.Build.Ended() {
		return nil
	}
	var all []Mismatch
	for _, record := range records {
		if !f.reach.Has(record.Namespace) {
			continue
		}
		object := f.objects[record.Ref]
		switch {
		case record.IsVolume() && object == nil:
			all = append(all, Mismatch{Problem: VolumeMissing, Workspace: w, Object: Object{Ref: record.Ref}})
		case !record.IsVolume() && hasDrifted(w.Build, record, object):
			all = append(all, Mismatch{Problem: Drifted, Workspace: w, Object: Object{Ref: record.Ref}})
		}
	}
	return all
}

// hasDrifted reports whether a workload is not as a build has left it. The object is nil if it is gone.
func hasDrifted(build Build, record Record, object *Object) bool {
	switch {
	case !build.Succeeded():
		// Coder shows the failure, and so claims nothing about the workload.
		return false
	case object == nil:
		return build.Status == StatusRunning
	case record.ScaledToZero:
		return object.hasPods
	}
	// One that a later start has made runs an agent that Coder doesn't know. One that a backup tool has put back has
	// another UID too, but its agent connects.
	replaced := record.UID != "" && record.UID != object.UID
	return replaced && build.AwaitsAgent()
}

// compareObjects finds what the cluster has of a workspace, and no state does.
func compareObjects(f facts) []Mismatch {
	recorded := f.recorded()
	var all []Mismatch
	for ref, id := range f.belonging(recorded) {
		object := f.objects[ref]
		w := f.workspaces[id]
		_, stateIsRead := f.states[id]
		switch {
		case recorded[ref] != "":
		case w == nil:
			all = append(all, Mismatch{Problem: Unowned, Object: *object})
		case !w.Build.Ended():
		// What a controller or Helm makes for a workspace is in no state, and rightly so.
		case object.byTerraform && (stateIsRead || object.runsAgent):
			all = append(all, Mismatch{Problem: Unrecorded, Workspace: w, Object: *object})
		}
	}
	return all
}

// recorded returns, for each object in a state that has been read, the ID of a workspace that has it.
func (f facts) recorded() map[Ref]string {
	ids := map[Ref]string{}
	for id, records := range f.states {
		for _, record := range records {
			ids[record.Ref] = max(ids[record.Ref], id)
		}
	}
	return ids
}

// belonging returns the objects that were made for some workspace, each with its ID, or with "" if nothing tells it.
func (f facts) belonging(recorded map[Ref]string) map[Ref]string {
	ids := map[Ref]string{}
	for ref, object := range f.objects {
		if id := object.namedID(f.workspaces); id != "" {
			ids[ref] = id
		}
	}

	// A workload that names no workspace is known by its agent, and belongs with the volumes that it mounts.
	byAgent := map[Ref]string{}
	for ref, workload := range f.objects {
		if !workload.runsAgent || f.mayBeUnderConstruction(workload) {
			continue
		}
		var id string
		for _, volume := range workload.mounts {
			id = cmp.Or(id, recorded[volume], ids[volume])
		}
		byAgent[ref] = id
		for _, volume := range workload.mounts {
			if object := f.objects[volume]; object != nil && object.byTerraform {
				byAgent[volume] = id
			}
		}
	}
	maps.Copy(byAgent, ids)
	return byAgent
}

// mayBeUnderConstruction reports whether a build that is under way may have made an object, and has yet to record it.
func (f facts) mayBeUnderConstruction(object *Object) bool {
	for _, w := range f.workspaces {
		if !w.Build.Ended() && object.created.After(w.Build.CreatedAt.Add(-clockSkew)) {
			return true
		}
	}
	return false
}
