package workspaces

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/inventory"
)

// consent names the volumes that the user has decided about, each as NAMESPACE/NAME.
type consent struct{ delete, empty []string }

// An action is what a step does. Steps are taken in this order, since a pod holds on to its volume, and a build fails
// on an object that is in its way.
type action int

const (
	deleteWorkload action = iota
	deleteVolume
	rebuild
)

// A step mends a mismatch. One that rebuilds a workspace mends all that are left of that workspace.
type step struct {
	action   action
	mismatch inventory.Mismatch
	// emptied are the missing volumes that a rebuild makes anew.
	emptied []string
}

func (s step) String() string {
	m := s.mismatch
	whose := "belongs to no workspace"
	if m.Workspace != nil {
		whose = "is not in Coder's record of " + m.Whose()
	}
	switch {
	case s.action == deleteWorkload:
		return fmt.Sprintf("Delete the %s, which %s", m.Object, whose)
	case s.action == deleteVolume:
		return fmt.Sprintf("Delete the %s AND ITS DATA, which %s", m.Object, whose)
	case len(s.emptied) > 0:
		return fmt.Sprintf("Repeat the last %s of %s, which gives it an EMPTY volume %s",
			m.Workspace.Build.Transition, m.Whose(), strings.Join(s.emptied, " and "))
	}
	return fmt.Sprintf("Repeat the last %s of %s, which replaces its pods", m.Workspace.Build.Transition, m.Whose())
}

// A plan says what a repair does, and what it leaves to the user.
type plan struct {
	steps []step
	left  []string
}

// sameSteps reports whether two plans do the same to the very same objects and builds.
func (p plan) sameSteps(other plan) bool {
	return slices.EqualFunc(p.steps, other.steps, func(a, b step) bool {
		return a.mismatch.Same(b.mismatch) && a.String() == b.String()
	})
}

// newPlan refuses consent for a volume that needs none, since that is a slip that may stand for another.
func newPlan(found *inventory.Inventory, given consent) (plan, error) {
	if err := given.check(found.Mismatches); err != nil {
		return plan{}, err
	}
	var p plan
	// A workspace is held if one of its mismatches is left. A build would then fail, or make an empty volume.
	held := map[*inventory.Workspace]bool{}
	var toBuild []inventory.Mismatch
	for _, m := range found.Mismatches {
		switch cure := given.lacking(m, found.Volumes); {
		case cure != "":
			p.left = append(p.left, describeLeft(m, cure))
			held[m.Workspace] = true
		case !isSurplus(m):
			toBuild = append(toBuild, m)
		case m.Object.IsVolume():
			p.steps = append(p.steps, step{action: deleteVolume, mismatch: m})
		default:
			p.steps = append(p.steps, step{action: deleteWorkload, mismatch: m})
		}
	}

	for _, m := range toBuild {
		if held[m.Workspace] {
			p.left = append(p.left, describeLeft(m, msgVolumesFirst))
		} else {
			p.addRebuild(m)
		}
	}
	slices.SortStableFunc(p.steps, func(a, b step) int { return int(a.action - b.action) })
	return p, nil
}

// addRebuild gives a workspace one build, however many mismatches call for it.
func (p *plan) addRebuild(m inventory.Mismatch) {
	i := slices.IndexFunc(p.steps, func(s step) bool { return s.action == rebuild && s.mismatch.Workspace == m.Workspace })
	if i < 0 {
		i = len(p.steps)
		p.steps = append(p.steps, step{action: rebuild, mismatch: m})
	}
	if m.Problem == inventory.VolumeMissing {
		p.steps[i].emptied = append(p.steps[i].emptied, m.Object.Key().String())
	}
}

// isSurplus reports whether the cluster has an object that Coder has no record of.
func isSurplus(m inventory.Mismatch) bool {
	return m.Problem == inventory.Unowned || m.Problem == inventory.Unrecorded
}

func describeLeft(m inventory.Mismatch, cure string) string {
	if m.Workspace == nil {
		return fmt.Sprintf("%s. %s", m, cure)
	}
	return fmt.Sprintf("%s: %s. %s", m.Whose(), m, cure)
}

// lacking says what the user must decide before a mismatch can be mended, or returns "".
func (c consent) lacking(m inventory.Mismatch, volumes []*inventory.Object) string {
	name := m.Object.Key().String()
	switch {
	case m.Problem == inventory.VolumeMissing && m.Workspace.Build.Transition == "delete":
		// To repeat its last build would delete the workspace, with any other volume that it has.
		return msgDeleteAgain
	case m.Problem == inventory.VolumeMissing && !slices.Contains(c.empty, name):
		return fmt.Sprintf(msgRestoreVolume, name)
	case m.Shared && !m.Object.IsVolume():
		return msgMayBeAnothers
	case !isSurplus(m):
		return ""
	case m.Object.IsVolume() && !slices.Contains(c.delete, name):
		return fmt.Sprintf(msgKeepVolume, name)
	}
	for _, volume := range volumes {
		if slices.Contains(volume.Owners, m.Object.UID) {
			return fmt.Sprintf(msgOwnsVolume, volume)
		}
	}
	return ""
}

func (c consent) check(all []inventory.Mismatch) error {
	var surplus, missing []string
	for _, m := range all {
		switch name := m.Object.Key().String(); {
		case m.Problem == inventory.VolumeMissing:
			missing = append(missing, name)
		case m.Object.IsVolume():
			surplus = append(surplus, name)
		}
	}
	for _, name := range c.delete {
		if !slices.Contains(surplus, name) {
			return fmt.Errorf(msgNotDeletable, name)
		}
	}
	for _, name := range c.empty {
		if !slices.Contains(missing, name) {
			return fmt.Errorf(msgNotMissing, name)
		}
	}
	return nil
}
