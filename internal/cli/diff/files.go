package diff

import (
	"context"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/coderpod"
)

// A side is one set of manifests.
type side struct {
	*render.Input
	render.Renderer
}

func (c *Cmd) readSide(env *cli.Env, path string) (side, error) {
	in, err := c.Read(env, path)
	if err != nil {
		return side{}, err
	}
	catalog, err := c.Catalog(env, in.Others)
	return side{in, render.Renderer{Engine: engine.InProcess{}, Catalog: catalog, Converged: true}}, err
}

// running brings the manifests to rest as if each had been started. A first start on existing data waits until the
// spec names an image, but one that has started goes on without, so it is lent the image that it would get.
func (s side) running(ctx context.Context) []render.Outcome {
	outcomes := s.Render(ctx, s.Input)
	var lent []manifest.Fields
	for _, o := range outcomes {
		if image := awaitedImage(o); image != "" {
			spec := manifest.Child(o.Subject.Object.Object, "spec")
			spec["image"] = image
			lent = append(lent, spec)
		}
	}
	if len(lent) == 0 {
		return outcomes
	}
	outcomes = s.Render(ctx, s.Input)
	for _, spec := range lent {
		delete(spec, "image")
	}
	return outcomes
}

// awaitedImage returns the image of a Deployment that waits for the spec to name one, and otherwise "".
func awaitedImage(o render.Outcome) string {
	if o.Err != nil {
		return ""
	}
	ready := meta.FindStatusCondition(manifest.Conditions(o.Result.Composite), string(platform.TypeWorkloadReady))
	if ready == nil || ready.Reason != string(platform.ReasonVersionUnknown) {
		return ""
	}
	for _, composed := range o.Composed {
		if xcrd.GetCompositionResourceName(composed) == coderpod.DeploymentKey {
			return image(decoded[appsv1.Deployment](composed))
		}
	}
	return ""
}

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
	warnOfManaged(env, old.Others, edited.Others)
	if len(old.Subjects) == 0 {
		if err := edited.CheckNotEmpty(); err != nil {
			return nil, err
		}
	}

	// An edit that names a missing Secret is held, so what it needs shows only in a first start.
	before := old.running(ctx)
	for _, o := range slices.Concat(edited.Render(ctx, edited.Input), before) {
		if o.Err == nil {
			edited.Others = append(edited.Others, manifest.Absent(o.StandIns, slices.Concat(old.Others, edited.Others))...)
		}
	}

	states := map[*render.Subject]*state{}
	var removed []pair
	for _, o := range before {
		i := slices.IndexFunc(edited.Subjects, func(s *render.Subject) bool {
			return manifest.Same(s.Object, o.Subject.Object)
		})
		switch {
		case i < 0:
			removed = append(removed, pair{before: stateOf(o)})
		case o.Err != nil:
			states[edited.Subjects[i]] = stateOf(o)
		default:
			s, stored := edited.Subjects[i], o.Subject.Object
			engine.Request{XRD: s.XRD}.View(stored).SetCompositionReference(&corev1.ObjectReference{Name: o.Composition})
			s.Replace(stored, o.Result.Composite, o.Composed)
			s.Written, states[s] = o.Written, stateOf(o)
		}
	}

	var pairs []pair
	for _, o := range edited.Render(ctx, edited.Input) {
		pairs = append(pairs, pair{before: states[o.Subject], after: stateOf(o), unowned: edited.Others, imagined: true})
	}
	return append(pairs, removed...), context.Cause(ctx)
}
