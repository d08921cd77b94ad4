package inventory

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Request says what to compare.
type Request struct {
	Coder Coder
	// Kube must read from the API server. A cache would hold every pod of the cluster.
	Kube  client.Reader
	Reach Reach
	// EveryState has the state of each workspace read, even where it could hold no news.
	EveryState bool
}

// An Inventory is what a Coder and the cluster have, and where they differ.
type Inventory struct {
	// Workspaces are sorted by owner and name.
	Workspaces []*Workspace
	Mismatches []Mismatch
	// Objects are by workspace ID: those that are within reach, and in its state or named for it.
	Objects map[string][]Ref
	// Volumes are all that are within reach.
	Volumes []*Object

	// OutOfReach are the namespaces that a state names, and that were not compared.
	OutOfReach []string
	// Shared are the namespaces with objects that this Coder doesn't know, and that another may. Those aren't Unowned.
	Shared []string
}

// Take reads Coder and the cluster, and compares them.
func Take(ctx context.Context, req Request) (*Inventory, error) {
	objects, err := listObjects(ctx, req.Kube, req.Reach.Namespaces)
	if err != nil {
		return nil, err
	}
	workspaces, err := listWorkspaces(ctx, req.Coder)
	if err != nil {
		return nil, err
	}
	f := facts{reach: req.Reach, workspaces: map[string]*Workspace{}, objects: objects}
	for _, w := range workspaces {
		f.workspaces[w.ID] = w
	}
	f.states, err = readStates(ctx, req, f)
	if err != nil {
		return nil, err
	}

	mismatches, err := findMismatches(ctx, req.Kube, f)
	if err != nil {
		return nil, err
	}
	mismatches, err = withoutVolumesInUse(ctx, req.Kube, mismatches)
	if err != nil {
		return nil, err
	}
	result := newInventory(f, workspaces)
	result.Mismatches, result.Shared, err = withoutOthersObjects(ctx, req, mismatches)
	return result, err
}

// named returns the objects that name a workspace, by its ID.
func (f facts) named() map[string][]*Object {
	byID := map[string][]*Object{}
	for _, object := range f.objects {
		if id := object.namedID(f.workspaces); id != "" {
			byID[id] = append(byID[id], object)
		}
	}
	return byID
}

// readStates returns those that the comparison needs, by workspace ID.
func readStates(ctx context.Context, req Request, f facts) (map[string][]Record, error) {
	named := f.named()
	var needed []*Workspace
	for id, w := range f.workspaces {
		if req.EveryState || !accountedFor(w.Build, named[id]) {
			needed = append(needed, w)
		}
	}
	records, err := InParallel(ctx, needed, func(ctx context.Context, w *Workspace) ([]Record, error) {
		return ReadState(ctx, req.Coder, w.Build.ID)
	})
	states := map[string][]Record{}
	for i, w := range needed {
		states[w.ID] = records[i]
	}
	return states, err
}

// findMismatches returns those that hold both for the objects that were listed before Coder was read, and for those
// that are there afterwards. A build that ends between the two reads makes a mismatch with only one of them.
func findMismatches(ctx context.Context, kube client.Reader, f facts) ([]Mismatch, error) {
	before, err := inspectAndCompare(ctx, kube, f)
	if err != nil || len(before) == 0 {
		return nil, err
	}
	f.objects, err = listObjects(ctx, kube, f.reach.Namespaces)
	if err != nil {
		return nil, err
	}
	after, err := inspectAndCompare(ctx, kube, f)

	seenBefore := map[mismatchKey]bool{}
	for _, m := range before {
		seenBefore[m.key()] = true
	}
	return slices.DeleteFunc(after, func(m Mismatch) bool { return !seenBefore[m.key()] }), err
}

// inspectAndCompare first looks into the workloads that Terraform has made, and that nothing ties to a workspace.
func inspectAndCompare(ctx context.Context, kube client.Reader, f facts) ([]Mismatch, error) {
	recorded := f.recorded()
	for ref, object := range f.objects {
		explained := recorded[ref] != "" || object.namedID(f.workspaces) != ""
		if explained || ref.IsVolume() || object.controlled || !object.byTerraform {
			continue
		}
		if err := inspect(ctx, kube, object); err != nil {
			return nil, err
		}
	}
	return compare(f), nil
}

// withoutOthersObjects drops the Unowned objects that may be another Coder's, and returns their namespaces. It marks
// the other mismatches there as Shared.
func withoutOthersObjects(ctx context.Context, req Request, all []Mismatch) ([]Mismatch, []string, error) {
	var shared []string
	for _, namespace := range req.Reach.Namespaces {
		isHere := func(m Mismatch) bool { return m.Object.Namespace == namespace }
		if !slices.ContainsFunc(all, isHere) {
			continue
		}
		isShared, err := req.Reach.isShared(ctx, req.Kube, namespace)
		if err != nil {
			return nil, nil, err
		}
		if !isShared {
			continue
		}
		for i := range all {
			all[i].Shared = all[i].Shared || isHere(all[i])
		}
		isUnownedHere := func(m Mismatch) bool { return m.Problem == Unowned && isHere(m) }
		if slices.ContainsFunc(all, isUnownedHere) {
			shared = append(shared, namespace)
			all = slices.DeleteFunc(all, isUnownedHere)
		}
	}
	return all, shared, nil
}

// withoutVolumesInUse drops the Unowned volumes that a workload mounts which is in order, such as a team's shared data.
func withoutVolumesInUse(ctx context.Context, kube client.Reader, all []Mismatch) ([]Mismatch, error) {
	isUnownedVolume := func(m Mismatch) bool { return m.Problem == Unowned && m.Object.IsVolume() }
	unowned := map[Ref]bool{}
	namespaces := map[string]bool{}
	for _, m := range all {
		unowned[m.Object.Ref] = m.Problem == Unowned
		if isUnownedVolume(m) {
			namespaces[m.Object.Namespace] = true
		}
	}

	inUse := map[Ref]bool{}
	for namespace := range namespaces {
		err := eachPod(ctx, kube, namespace, func(pod *corev1.Pod) {
			if unowned[WorkloadOf(pod)] || pod.DeletionTimestamp != nil {
				return
			}
			for _, volume := range VolumesOf(namespace, pod.Spec) {
				inUse[volume] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(all, func(m Mismatch) bool { return isUnownedVolume(m) && inUse[m.Object.Ref] }), nil
}

// newInventory returns all but the mismatches.
func newInventory(f facts, workspaces []*Workspace) *Inventory {
	result := &Inventory{Workspaces: workspaces, Objects: map[string][]Ref{}}
	named := f.named()
	for _, w := range workspaces {
		var refs []Ref
		for _, record := range f.states[w.ID] {
			if f.reach.Has(record.Namespace) {
				refs = append(refs, record.Ref)
			} else if !slices.Contains(result.OutOfReach, record.Namespace) {
				result.OutOfReach = append(result.OutOfReach, record.Namespace)
			}
		}
		for _, object := range named[w.ID] {
			if !slices.Contains(refs, object.Ref) {
				refs = append(refs, object.Ref)
			}
		}
		result.Objects[w.ID] = refs
	}
	for ref, object := range f.objects {
		if ref.IsVolume() {
			result.Volumes = append(result.Volumes, object)
		}
	}
	return result
}
