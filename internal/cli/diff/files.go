package diff

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/converge"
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

	running, err := old.renderAsRunning(ctx)
	if err != nil {
		return nil, err
	}

	// A Secret or ConfigMap that neither side holds is taken to exist.
	edited.presumeSources(old.Others, running)
	pairs, err := edited.playThrough(ctx, running)
	if err != nil || !slices.ContainsFunc(pairs, mayLackSource) {
		return pairs, err
	}

	// An edit that names a missing one is held, so only a first start of the new manifests shows all that they need.
	edited.Work = "Simulating the new manifests"
	firstStart, err := edited.Render(ctx, edited.Input)
	if err != nil {
		return nil, err
	}
	edited.presumeSources(old.Others, firstStart)
	return edited.playThrough(ctx, running)
}

// mayLackSource is false if the edit has come to an end without a Secret or ConfigMap that is yet to be presumed.
func mayLackSource(p pair) bool {
	if !p.after.exists() || p.after.refusal != nil {
		return false
	}
	// A backup's store waits for its source and leaves Ready alone.
	waits := converge.WaitsForSource(p.after.composite)
	ready := meta.IsStatusConditionTrue(manifest.Conditions(p.after.composite), "Ready")
	return waits || !ready || len(p.after.missing) > 0
}

// presumeSources adds the stand-ins of some outcomes to the side's objects, unless it or the old side has the real one.
func (s side) presumeSources(old []*manifest.Object, outcomes []render.Outcome) {
	given := manifest.NewIndex(slices.Concat(old, s.Others)...)
	for _, outcome := range outcomes {
		if outcome.Err == nil {
			s.Others = append(s.Others, given.Absent(outcome.StandIns)...)
			given.Add(outcome.StandIns...)
		}
	}
}

// playThrough applies the side's manifests over those that are running. It leaves the side as it is.
func (s side) playThrough(ctx context.Context, running []render.Outcome) ([]pair, error) {
	edited := s.Copy()
	before := map[*render.Subject]state{}
	var removed []pair
	for _, outcome := range running {
		subject := edited.SubjectLike(outcome.Subject)
		if subject == nil {
			removed = append(removed, pair{before: stateOf(outcome)})
			continue
		}
		before[subject] = stateOf(outcome)
		if outcome.Err == nil {
			continueFrom(subject, outcome)
		}
	}

	s.Work = "Simulating the edit"
	s.KeepPasses = true
	after, err := s.Render(ctx, edited)
	if err != nil {
		return nil, err
	}
	unowned := manifest.NewIndex(edited.Others...)
	var pairs []pair
	for _, outcome := range after {
		pairs = append(pairs, pair{
			before:        before[outcome.Subject],
			after:         stateOf(outcome),
			passes:        outcome.Passes,
			unowned:       unowned,
			madeUpCluster: true,
		})
	}
	return append(pairs, removed...), nil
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
	renderer := render.Renderer{Engine: engine.InProcess{}, Catalog: catalog, Converged: true, Env: env}
	return side{Input: input, Renderer: renderer}, nil
}

// renderAsRunning brings the manifests to rest as if each had been started. A first start on existing data waits until
// the spec names an image, but one that has started goes on without. So for this render, such a spec names the image
// that it would get.
func (s side) renderAsRunning(ctx context.Context) ([]render.Outcome, error) {
	s.Work = "Simulating the old manifests"
	outcomes, err := s.Render(ctx, s.Input)
	if err != nil {
		return nil, err
	}

	var completed []manifest.Fields
	for _, outcome := range outcomes {
		if waitsForImage(outcome) {
			spec := manifest.Child(outcome.Subject.Object.Object, "spec")
			spec["image"] = function.ImageOf(outcome.Composed)
			completed = append(completed, spec)
		}
	}
	if len(completed) == 0 {
		return outcomes, nil
	}

	outcomes, err = s.Render(ctx, s.Input)
	for _, spec := range completed {
		delete(spec, "image")
	}
	return outcomes, err
}

func waitsForImage(outcome render.Outcome) bool {
	if outcome.Err != nil {
		return false
	}
	conditions := manifest.Conditions(outcome.Result.Composite)
	workload := meta.FindStatusCondition(conditions, string(platform.TypeWorkloadReady))
	return workload != nil && workload.Reason == string(platform.ReasonVersionUnknown)
}
