package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/podreport"
)

// withCluster applies the manifests to a copy of what the cluster holds.
func (c *Cmd) withCluster(ctx context.Context, env *cli.Env) ([]pair, error) {
	kube, err := env.Connect()
	if err != nil {
		return nil, fmt.Errorf("%w. To compare without one, name two files", err)
	}
	env.Namespace = kube.Namespace

	edited, err := c.Read(env, c.First)
	if err != nil {
		return nil, err
	}
	if err := edited.CheckNotEmpty(); err != nil {
		return nil, err
	}
	if err := edited.CheckTerraform(); err != nil {
		return nil, err
	}
	warnOfManaged(env, nil, edited.Others)
	catalog, err := c.catalog(ctx, env, kube, edited)
	if err != nil {
		return nil, err
	}

	live := &cluster{kube: kube, env: env, fetched: map[engine.Selector]bool{}}
	current, err := live.observeAll(ctx, edited.Subjects)
	if err != nil {
		return nil, err
	}

	// One pass of the unedited spec shows which fields are ours.
	before, err := live.render(ctx, render.Renderer{Catalog: catalog}, current)
	if err != nil {
		return nil, err
	}
	after, err := live.render(ctx, render.Renderer{Catalog: catalog, Converged: true, KeepPasses: true}, edited)
	if err != nil {
		return nil, err
	}

	unowned := manifest.NewIndex(live.others...)
	var pairs []pair
	for _, outcome := range after {
		p := pair{after: stateOf(outcome), passes: outcome.Passes, unowned: unowned}
		if subject := outcome.Subject; subject.Stored != nil {
			p.before = state{
				manifest:  subject.Stored,
				composite: subject.Previous,
				objects:   withoutScratch(subject.Observed),
				desired:   stateOf(before[0]).desired,
			}
			// There is one for each subject that is stored, in the same order.
			before = before[1:]
		}
		pairs = append(pairs, p)
	}
	if c.SkipAdmission {
		return pairs, nil
	}
	return pairs, askCluster(ctx, env, kube, pairs)
}

// catalog returns the Compositions of the flag, or else those of the input over the cluster's and their revisions.
func (c *Cmd) catalog(
	ctx context.Context, env *cli.Env, kube client.Reader, input *render.Input,
) (*render.Catalog, error) {
	if c.Composition != "" {
		return c.Catalog(env, nil)
	}
	compositions, err := cli.List(ctx, kube, xpextv1.CompositionGroupVersionKind)
	if err != nil {
		return nil, fmt.Errorf(msgNoCompositions, err)
	}
	catalog, err := c.Catalog(env, slices.Concat(input.Others, compositions))
	if err != nil {
		return nil, err
	}

	revisions, err := cli.List(ctx, kube, xpextv1.CompositionRevisionGroupVersionKind)
	if kerrors.IsForbidden(err) {
		env.Warn(msgNoRevisions)
		return catalog, nil
	}
	if err != nil {
		return nil, err
	}
	return catalog, catalog.Revise(revisions, input.Others)
}

// unedited returns a subject as it is stored, held to the revision that it is on.
func unedited(subject render.Subject) *render.Subject {
	subject.Object = subject.Stored.DeepCopy()
	view := engine.Request{XRD: subject.XRD}.View
	if revision := view(subject.Previous).GetCompositionRevisionReference(); revision != nil {
		view(subject.Object).SetCompositionRevisionReference(revision)
		view(subject.Object).SetCompositionUpdatePolicy(new(xpv2.UpdateManual))
	}
	return &subject
}

// A cluster reads what Crossplane would read for the function, and nothing else.
type cluster struct {
	kube client.Reader
	env  *cli.Env

	// fetched are the function's requirements that have been answered, and others the objects that those found.
	fetched map[engine.Selector]bool
	others  []*manifest.Object
	// known are the others, and also the subjects, their composites and what those have composed. A render brings the
	// latter up to date, so the cluster's copies must not get among the others.
	known manifest.Index
}

// render repeats a render until the function asks for nothing that hasn't been fetched.
func (c *cluster) render(ctx context.Context, renderer render.Renderer, input *render.Input) ([]render.Outcome, error) {
	var required []engine.Selector
	var mu sync.Mutex
	renderer.Env = c.env
	renderer.Engine = engine.InProcess{OnRequire: func(selector engine.Selector) {
		mu.Lock()
		defer mu.Unlock()
		required = append(required, selector)
	}}

	for {
		required = nil
		// An object in the files takes the place of the cluster's.
		others := slices.Concat(input.Others, manifest.Absent(c.others, input.Others))
		outcomes, err := renderer.Render(ctx, &render.Input{Subjects: input.Subjects, Others: others})
		if err != nil {
			return nil, err
		}

		known := len(c.others)
		if err := c.fetchAll(ctx, required); err != nil {
			return nil, err
		}
		if len(c.others) == known {
			return outcomes, nil
		}
	}
}

// fetchAll is fetch for many selectors, and shows its progress.
func (c *cluster) fetchAll(ctx context.Context, selectors []engine.Selector) error {
	meter := c.env.StartMeter("Reading what the function requires", len(selectors))
	defer meter.Stop()
	for _, selector := range selectors {
		if err := c.fetch(ctx, selector); err != nil {
			return err
		}
		meter.Step()
	}
	return nil
}

// fetch adds what a selector picks to the others.
func (c *cluster) fetch(ctx context.Context, selector engine.Selector) error {
	picksNothing := selector.Name == "" && selector.Label == ""
	// In a render, today's pods would never make way for those of the edit.
	picksPods := selector.Label == podreport.LabelDeployment || selector.Label == podreport.LabelCluster
	if picksNothing || picksPods || c.fetched[selector] {
		return nil
	}
	c.fetched[selector] = true

	found, err := c.find(ctx, selector)
	// A tenant may read nothing outside its namespace, such as the policy, and still gets a comparison.
	if kerrors.IsForbidden(err) && selector.Namespace == "" {
		c.env.Warn(msgForbidden, selector.Kind, selector.Name)
		return nil
	}
	if err != nil {
		return err
	}
	c.others = append(c.others, c.known.Absent(found)...)
	c.known.Add(found...)
	return nil
}

func (c *cluster) find(ctx context.Context, selector engine.Selector) ([]*manifest.Object, error) {
	if selector.Label != "" {
		return cli.List(ctx, c.kube, selector.GroupVersionKind(),
			client.InNamespace(selector.Namespace), client.MatchingLabels{selector.Label: selector.Value})
	}
	obj, err := c.get(ctx, manifest.New(selector.APIVersion, selector.Kind, selector.Namespace, selector.Name))
	if err != nil || obj == nil {
		return nil, err
	}
	return []*manifest.Object{obj}, nil
}

// get returns nil if the cluster has no such object.
func (c *cluster) get(ctx context.Context, like *manifest.Object) (*manifest.Object, error) {
	obj := manifest.New(like.GetAPIVersion(), like.GetKind(), "", "")
	err := c.kube.Get(ctx, client.ObjectKeyFromObject(like), obj)
	if kerrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", manifest.Name(like), err)
	}
	return obj, nil
}

// observeAll observes each subject, and returns those that the cluster holds, as they are before the edit.
func (c *cluster) observeAll(ctx context.Context, subjects []*render.Subject) (*render.Input, error) {
	meter := c.env.StartMeter("Reading the cluster", len(subjects))
	defer meter.Stop()

	current := &render.Input{}
	for _, subject := range subjects {
		if err := c.observe(ctx, subject); err != nil {
			return nil, err
		}
		if subject.Stored != nil {
			current.Subjects = append(current.Subjects, unedited(*subject))
		}
		meter.Step()
	}
	return current, nil
}

// observe gives a subject what the cluster holds of it, if anything.
func (c *cluster) observe(ctx context.Context, subject *render.Subject) error {
	c.known.Add(subject.Object)
	if subject.GetName() == "" {
		return nil // Admission refuses it later.
	}
	stored, err := c.get(ctx, subject.Object)
	if err != nil || stored == nil {
		return err
	}
	xr, err := c.compositeOf(ctx, subject, stored)
	if err != nil {
		return err
	}
	composed, err := c.composedBy(ctx, subject, xr)
	if err != nil {
		return err
	}
	c.known.Add(xr)
	c.known.Add(composed...)

	// Crossplane sends these with the composed resources, so the function never asks for them.
	for _, obj := range composed {
		if err := c.fetch(ctx, engine.ConnectionSecret(obj)); err != nil {
			return err
		}
	}

	subject.Replace(stored, xr, composed)
	keepOthersMetadata(stored, subject.Object)
	return nil
}

// compositeOf returns the composite that a stored claim is bound to. For anything else it is the stored object itself.
func (c *cluster) compositeOf(
	ctx context.Context, subject *render.Subject, stored *manifest.Object,
) (*manifest.Object, error) {
	name := manifest.String(stored, "spec", "resourceRef", "name")
	if name == "" {
		return stored, nil
	}
	xr, err := c.get(ctx, manifest.New(subject.GetAPIVersion(), subject.XRD.Spec.Names.Kind, "", name))
	return cmp.Or(xr, stored), err
}

// composedBy returns the objects that a composite refers to and controls.
func (c *cluster) composedBy(
	ctx context.Context, subject *render.Subject, xr *manifest.Object,
) ([]*manifest.Object, error) {
	view := engine.Request{XRD: subject.XRD}.View(xr)

	var composed []*manifest.Object
	for _, ref := range view.GetResourceReferences() {
		obj, err := c.get(ctx, manifest.New(ref.APIVersion, ref.Kind, subject.Namespace(), ref.Name))
		if err != nil {
			return nil, err
		}
		if obj != nil && metav1.IsControlledBy(obj, xr) {
			composed = append(composed, obj)
		}
	}
	return composed, nil
}

// keepOthersMetadata gives an edited manifest the labels and annotations that an apply would leave: those that the
// stored one has from somewhere else, such as kubectl annotate.
func keepOthersMetadata(stored, edited *manifest.Object) {
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range manifest.Child(stored.Object, "metadata", field) {
			inManifest := manifest.Child(edited.Object, "metadata", field)[key] != nil
			if inManifest || manifest.Applied(stored, key) {
				continue
			}
			// This fails only if the manifest's field is no map, which admission then names.
			_ = unstructured.SetNestedField(edited.Object, value, "metadata", field, key)
		}
	}
}
