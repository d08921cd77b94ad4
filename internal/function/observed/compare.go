package observed

import (
	"cmp"
	"slices"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Compare leaves out each desired object whose name is someone else's, and tells of the others
// whether they have been applied. It stamps each with its hash, by which the next pass can tell.
func (s *State) Compare(all []plan.Desired) plan.Objects {
	// All names are checked first, since an obstacle to one object can change what another is to be.
	existing, obstacles := s.checkNames(all)
	objects := plan.Objects{
		ByKey:     make(map[string]plan.Composed, len(all)),
		Obstacles: obstacles,
		Unsynced:  s.Failure != "",
	}
	onlyRelease := slices.ContainsFunc(all, func(desired plan.Desired) bool { return desired.OnlyRelease })

	for i, desired := range all {
		_, exists := s.composedByKey[desired.Key]

		// An object that was built takes the place of one that is only kept, whichever comes first.
		if desired.Object == nil {
			if _, desiredAlready := objects.ByKey[desired.Key]; exists && !desiredAlready {
				objects.ByKey[desired.Key] = s.keep(desired)
			}
			continue
		}
		if desired.Withheld || existing[i].Taken() {
			continue
		}

		if objects.Obstructed() && desired.IfObstructed != nil {
			desired.Object = desired.IfObstructed()
		}
		hash := existing[i].HashOf(desired)
		stamp := annotation.SpecHash.With(hash)
		desired.Object.SetAnnotations(k8s.Merge(desired.Object.GetAnnotations(), stamp, desired.Annotations))

		countsAsApplied := desired.Unawaited || (onlyRelease && exists)
		objects.ByKey[desired.Key] = plan.Composed{
			Object:  desired.Object,
			Applied: hash == existing[i].Hash || countsAsApplied,
			New:     !exists,
		}
	}

	objects.ApplyError = s.applyError(objects)
	return objects
}

// checkNames returns what has the name of each desired object, at the same index, and why any of those isn't ours.
func (s *State) checkNames(all []plan.Desired) (existing []plan.Existing, obstacles []string) {
	existing = make([]plan.Existing, len(all))
	for i, desired := range all {
		if desired.Object == nil {
			continue
		}
		found := s.existingToRetain(k8s.TypeOf(desired.Object), desired.Object.GetName(), desired.Retain)
		found.Obstacle = cmp.Or(found.Obstacle, desired.Obstacle)
		if found.Taken() {
			obstacles = append(obstacles, found.Obstacle)
		}
		existing[i] = found
	}
	return existing, obstacles
}

// keep returns a composed resource that stays as it is, but for whether it is retained.
func (s *State) keep(desired plan.Desired) plan.Composed {
	kept := plan.Composed{Applied: true, Until: desired.Until}
	if desired.Retain != nil {
		resource := s.composedByKey[desired.Key]
		existing := s.existingToRetain(resource.TypeMeta, resource.Name, desired.Retain)
		kept.Owners = new(existing.Owners(*desired.Retain))
	}
	return kept
}
