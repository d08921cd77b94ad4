package diff

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/function"
)

// withFiles brings the old manifests to rest in a made-up cluster, and then applies the new ones.
func (c *Cmd) withFiles(ctx context.Context, env *cli.Env) ([]pair, error) {
	old, err := c.readSide(env, c.First)
	if err != nil {
		return nil, err
	}
	edited, err := c.readSide(env, c.Second)
	if err != nil {
		return nil, err
	}
	// The old manifests needn't parse, since the edit may be their repair.
	if err := edited.CheckTerraform(); err != nil {
		return nil, err
	}
	warnOfManaged(env, old.Others, edited.Others)
	// One side may be empty, as when a file is added or deleted.
	if len(old.Subjects) == 0 {
		if err := edited.CheckNotEmpty(); err != nil {
			return nil, err
		}
	}

	running := old.renderAsRunning(ctx)

	// A Secret or ConfigMap that neither side holds is taken to exist. An edit that names a missing one is held, so
	// only a first start of the new manifests shows all that they need.
	firstStart := edited.Render(ctx, edited.Input)
	for _, outcome := range slices.Concat(firstStart, running) {
		if outcome.Err == nil {
			given := slices.Concat(old.Others, edited.Others)
			edited.Others = append(edited.Others, manifest.Absent(outcome.StandIns, given)...)
		}
	}

	before := map[*render.Subject]state{}
	var removed []pair
	for _, outcome := range running {
		subject := edited.subjectLike(outcome.Subject)
		if subject == nil {
			removed = append(removed, pair{before: stateOf(outcome)})
			continue
		}
		before[subject] = stateOf(outcome)
		if outcome.Err == nil {
			continueFrom(subject, outcome)
		}
	}

	passes := &recorder{engine: edited.Engine}
	edited.Engine = passes
	var pairs []pair
	for _, outcome := range edited.Render(ctx, edited.Input) {
		pairs = append(pairs, pair{
			before:        before[outcome.Subject],
			after:         stateOf(outcome),
			passes:        passes.passesTo(outcome),
			unowned:       edited.Others,
			madeUpCluster: true,
		})
	}
	return append(pairs, removed...), context.Cause(ctx)
}

// continueFrom makes a subject an edit of what an earlier render has left in the made-up cluster.
func continueFrom(subject *render.Subject, earlier render.Outcome) {
	// Crossplane chooses a Composition once, and stores its choice.
	stored := earlier.Subject.Object
	view := engine.Request{XRD: subject.XRD}.View(stored)
	view.SetCompositionReference(&corev1.ObjectReference{Name: earlier.Composition})

	subject.Replace(stored, earlier.Result.Composite, earlier.Composed)
	subject.Written = earlier.Written
}

// A side is one set of manifests, and the renderer with its Compositions.
type side struct {
	*render.Input
	render.Renderer
}

func (c *Cmd) readSide(env *cli.Env, path string) (side, error) {
	input, err := c.Read(env, path)
	if err != nil {
		return side{}, err
	}
	catalog, err := c.Catalog(env, input.Others)
	if err != nil {
		return side{}, err
	}
	renderer := render.Renderer{Engine: engine.InProcess{}, Catalog: catalog, Converged: true}
	return side{Input: input, Renderer: renderer}, nil
}

// subjectLike returns the one with the kind and the name of another, or nil.
func (s side) subjectLike(other *render.Subject) *render.Subject {
	for _, subject := range s.Subjects {
		if manifest.Same(subject.Object, other.Object) {
			return subject
		}
	}
	return nil
}

// renderAsRunning brings the manifests to rest as if each had been started. A first start on existing data waits until
// the spec names an image, but one that has started goes on without. So for this render, such a spec names the image
// that it would get.
func (s side) renderAsRunning(ctx context.Context) []render.Outcome {
	outcomes := s.Render(ctx, s.Input)

	var completed []manifest.Fields
	for _, outcome := range outcomes {
		if waitsForImage(outcome) {
			spec := manifest.Child(outcome.Subject.Object.Object, "spec")
			spec["image"] = function.ImageOf(outcome.Composed)
			completed = append(completed, spec)
		}
	}
	if len(completed) == 0 {
		return outcomes
	}

	outcomes = s.Render(ctx, s.Input)
	for _, spec := range completed {
		delete(spec, "image")
	}
	return outcomes
}

func waitsForImage(outcome render.Outcome) bool {
	if outcome.Err != nil {
		return false
	}
	conditions := manifest.Conditions(outcome.Result.Composite)
	workload := meta.FindStatusCondition(conditions, string(platform.TypeWorkloadReady))
	return workload != nil && workload.Reason == string(platform.ReasonVersionUnknown)
}
