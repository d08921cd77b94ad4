package diff

import (
	"cmp"
	"errors"
	"slices"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/edit"
)

// A state is a composite or a claim at rest. It is zero if that doesn't exist.
type state struct {
	manifest *manifest.Object
	// refusal is why the manifest is refused. The rest is empty then.
	refusal   error
	composite *manifest.Object
	// objects are as the cluster holds them.
	objects []*manifest.Object
	// desired are the same as the function wrote them, which tells our fields from those of the API server and of
	// controllers.
	desired []*manifest.Object
	// missing are the Secrets and ConfigMaps that it came to rest with only by a placeholder.
	missing []*manifest.Object
}

func (s state) exists() bool { return s.manifest != nil }

// stateOf returns the state in which a render has ended.
func stateOf(outcome render.Outcome) state {
	if outcome.Err != nil {
		return state{manifest: outcome.Subject.Object, refusal: outcome.Err}
	}
	composed := withoutScratch(outcome.Composed)
	return state{
		manifest:  outcome.Subject.Object,
		composite: outcome.Result.Composite,
		objects:   composed,
		desired:   composed,
		missing:   outcome.StandIns,
	}
}

// withoutScratch leaves out the objects that come and go by themselves, since that is no work of the edit.
func withoutScratch(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), cli.Scratch)
}

// A pair is one composite or claim before and after the edit.
type pair struct {
	before, after state
	// passes are what the function desired in each pass from the one to the other.
	passes [][]*manifest.Object
	// unowned are objects that exist, and that the edit may take over.
	unowned *manifest.Index
	// madeUpCluster is true if the state before was rendered from files.
	madeUpCluster bool
	// answers are what a real cluster says to a dry run of the edit.
	answers []edit.Consequence
}

// refused reports whether coderplane or the cluster refuses the edit, or a part of it.
func (p pair) refused() bool {
	return p.after.refusal != nil || slices.ContainsFunc(p.answers, isRefused)
}

func isRefused(consequence edit.Consequence) bool { return consequence.Type == edit.Refused }

// stored returns an object as it was before the edit, or nil if the edit creates it.
func (p pair) stored(obj *manifest.Object) *manifest.Object {
	return cmp.Or(manifest.Find(p.before.objects, obj), p.unowned.Find(obj))
}

// manifestChanges returns the fields that the user has edited. There are none if the manifest is new, or gone.
func (p pair) manifestChanges() []Field {
	if !p.before.exists() || !p.after.exists() {
		return nil
	}
	// Its fields would bury the refusal.
	if errors.Is(p.after.refusal, manifest.ErrPastLimit) {
		return nil
	}
	// The user wrote all of it, so any field that the new one lacks is removed.
	return changes(p.before.manifest, p.before.manifest, p.after.manifest)
}

// changes returns the fields that the edit changes in a composed object. There are none if it creates that.
func (p pair) changes(wanted *manifest.Object) []Field {
	stored := p.stored(wanted)
	if stored == nil {
		return nil
	}
	desiredBefore := manifest.Find(p.before.desired, wanted)
	held := wasHeld(desiredBefore)

	return slices.DeleteFunc(changes(stored, desiredBefore, wanted), func(field Field) bool {
		mayBeDefault := held && field.New == nil
		// The deadline only tells the function that a rolling update has failed.
		return mayBeDefault || field.Path == "spec.progressDeadlineSeconds"
	})
}

// wasHeld reports whether the function desired an object as the API server had completed it, as it does while an
// edit waits. A field that it later leaves out may then be a default, which stays. Such an object is known by a field
// that the API server always fills in.
func wasHeld(desired *manifest.Object) bool {
	if desired == nil {
		return false
	}
	isCompletedService := manifest.String(desired, "spec", "clusterIP") != ""
	isCompletedDeployment := manifest.String(desired, "spec", "template", "spec", "schedulerName") != ""
	return isCompletedService || isCompletedDeployment
}
