package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/prose"
)

// A Problem is a way in which Coder's records and the cluster differ.
type Problem string

// The problems.
const (
	// VolumeMissing means that a workspace's state has a volume that is gone. Any build would make an empty one.
	VolumeMissing Problem = "VolumeMissing"
	// Unrecorded means that a workspace has an object that its state lacks, so that a start fails on its name.
	Unrecorded Problem = "Unrecorded"
	// Drifted means that a workload in a workspace's state is gone, is another, or runs while it should not.
	Drifted Problem = "Drifted"
	// Unowned means that an object was made for a workspace that Coder doesn't know.
	Unowned Problem = "Unowned"
)

// problems has the gravest first, each with the words that introduce its workspaces or objects in a summary.
var problems = []struct {
	problem Problem
	heading string
}{
	{VolumeMissing, "Workspaces whose volume is missing"},
	{Unrecorded, "Workspaces with objects that Coder has no record of"},
	{Drifted, "Workspaces whose pods are not as Coder left them"},
	{Unowned, "Objects that belong to no workspace"},
}

// A Mismatch is one object on which Coder and the cluster differ.
type Mismatch struct {
	Problem Problem
	// Workspace is nil if the object is Unowned.
	Workspace *Workspace
	// Object has only its Ref if the problem is VolumeMissing or Drifted.
	Object Object
	// Shared is true if another Coder may run workspaces beside the object. If that is a clone, it has the same ones.
	Shared bool
}

// Whose returns the full name of the workspace. For an Unowned object that is what its labels say, or "".
func (m Mismatch) Whose() string {
	if m.Workspace == nil {
		return m.Object.labelledName
	}
	return m.Workspace.FullName()
}

// Same reports whether two comparisons have found the same thing about the very same object.
func (m Mismatch) Same(other Mismatch) bool { return m.key() == other.key() }

type mismatchKey struct {
	problem      Problem
	object       Ref
	uid, buildID string
}

func (m Mismatch) key() mismatchKey {
	key := mismatchKey{problem: m.Problem, object: m.Object.Ref, uid: string(m.Object.UID)}
	if m.Workspace != nil {
		key.buildID = m.Workspace.Build.ID
	}
	return key
}

// String says what is wrong, as a sentence without its full stop.
func (m Mismatch) String() string {
	switch {
	case m.Problem == VolumeMissing:
		return fmt.Sprintf("The %s is gone, and the next build would make an empty one", m.Object)
	case m.Problem == Unrecorded:
		return fmt.Sprintf("The %s exists, but Coder has no record of it, so a start would fail on its name", m.Object)
	case m.Problem == Drifted && m.Workspace.Build.Status == StatusStopped:
		return fmt.Sprintf("The %s has pods, though Coder has stopped it", m.Object)
	case m.Problem == Drifted:
		return fmt.Sprintf("The %s that Coder started is gone, or another has taken its place", m.Object)
	case m.Whose() != "":
		return fmt.Sprintf("The %s was made for %s, which Coder doesn't know", m.Object, m.Whose())
	}
	return fmt.Sprintf("The %s was made for a workspace that Coder doesn't know", m.Object)
}

// Summarize returns the gravest problem among some mismatches, and a sentence on each problem that they have.
func Summarize(all []Mismatch) (gravest Problem, summary string) {
	var sentences []string
	for _, each := range problems {
		var names []string
		for _, m := range all {
			switch {
			case m.Problem != each.problem:
			case m.Workspace == nil:
				names = append(names, m.Object.String())
			default:
				names = append(names, m.Whose())
			}
		}
		if len(names) == 0 {
			continue
		}
		if gravest == "" {
			gravest = each.problem
		}
		sentences = append(sentences, fmt.Sprintf("%s: %s.", each.heading, prose.List(slices.Compact(names))))
	}
	return gravest, strings.Join(sentences, " ")
}
