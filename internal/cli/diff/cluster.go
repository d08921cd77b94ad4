package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
)

// A cluster reads what the function would.
type cluster struct {
	kube client.Reader
	env  *cli.Env

	fetched map[engine.Selector]bool
	// objects are those that were fetched. taken are those that a subject stands for, or has composed.
	objects, taken []*manifest.Object
}

// withCluster applies the manifests to a copy of what the cluster holds.
func (c *Cmd) withCluster(ctx context.Context, env *cli.Env) ([]pair, error) {
	kube, err := env.Connect()
	if err != nil {
		return nil, fmt.Errorf("%w. To compare without one, name two files", err)
	}
	env.Namespace = kube.Namespace
	in, err := c.Read(env, c.First)
	if err == nil {
		err = in.CheckNotEmpty()
	}
	if err != nil {
		return nil, err
	}
	warnOfManaged(env, nil, in.Others)
	catalog, err := c.catalog(ctx, env, kube, in)
	if err != nil {
		return nil, err
	}

	k := &cluster{kube: kube, env: env, fetched: map[engine.Selector]bool{}}
	current := &render.Input{}
	for _, s := range in.Subjects {
		if err := k.observe(ctx, s); err != nil {
			return nil, err
		}
		if s.Stored != nil {
			current.Subjects = append(current.Subjects, unedited(*s))
		}
	}
	// One pass of the unedited spec shows which fields are ours.
	before, err := k.render(ctx, render.Renderer{Catalog: catalog}, current)
	if err != nil {
		return nil, err
	}
	after, err := k.render(ctx, render.Renderer{Catalog: catalog, Converged: true}, in)
	if err != nil {
		return nil, err
	}

	var pairs []pair
	for _, o := range after {
		p := pair{after: stateOf(o), unowned: k.objects}
		if s := o.Subject; s.Stored != nil {
			p.before = &state{manifest: s.Stored, composite: s.Previous, objects: lasting(s.Observed)}
			p.before.desired, before = stateOf(before[0]).desired, before[1:]
		}
		pairs = append(pairs, p)
	}
	return pairs, nil
}

// catalog returns the Compositions of the flag, or else those of the input over the cluster's and their revisions.
func (c *Cmd) catalog(
	ctx context.Context, env *cli.Env, kube client.Reader, in *render.Input,
) (*render.Catalog, error) {
	if c.Composition != "" {
		return c.Catalog(env, nil)
	}
	compositions, err := cli.List(ctx, kube, xpextv1.CompositionGroupVersionKind)
	if err != nil {
		return nil, fmt.Errorf(msgNoCompositions, err)
	}
	catalog, err := c.Catalog(env, slices.Concat(in.Others, compositions))
	if err != nil {
		return nil, err
	}
	switch revisions, err := cli.List(ctx, kube, xpextv1.CompositionRevisionGroupVersionKind); {
	case kerrors.IsForbidden(err):
		env.Warn(msgNoRevisions)
		return catalog, nil
	case err != nil:
		return nil, err
	default:
		return catalog, catalog.Revise(revisions, in.Others)
	}
}

// unedited returns a subject as it is stored, held to the revision that it is on.
func unedited(s render.Subject) *render.Subject {
	s.Object = s.Stored.DeepCopy()
	view := engine.Request{XRD: s.XRD}.View
	if ref := view(s.Previous).GetCompositionRevisionReference(); ref != nil {
		view(s.Object).SetCompositionRevisionReference(ref)
		view(s.Object).SetCompositionUpdatePolicy(new(xpv2.UpdateManual))
	}
	return &s
}

// render repeats a render until the function asks for nothing that hasn't been fetched.
func (k *cluster) render(ctx context.Context, r render.Renderer, in *render.Input) ([]render.Outcome, error) {
	for {
		var asked []engine.Selector
		r.Engine = engine.InProcess{OnRequire: func(s engine.Selector) { asked = append(asked, s) }}
		others := slices.Concat(in.Others, manifest.Absent(k.objects, in.Others))
		outcomes := r.Render(ctx, &render.Input{Subjects: in.Subjects, Others: others})

		known := len(k.objects)
		if err := k.fetch(ctx, asked...); err != nil || len(k.objects) == known {
			return outcomes, cmp.Or(err, context.Cause(ctx))
		}
	}
}

func (k *cluster) fetch(ctx context.Context, selectors ...engine.Selector) error {
	for _, s := range selectors {
		// Today's pods would never make way for those of the edit.
		if k.fetched[s] || s.Kind == "Pod" || s.Name+s.Label == "" {
			continue
		}
		k.fetched[s] = true
		found, err := k.find(ctx, s)
		if kerrors.IsForbidden(err) && s.Namespace == "" {
			k.env.Warn(msgForbidden, s.Kind, s.Name)
		} else if err != nil {
			return err
		}
		k.objects = append(k.objects, manifest.Absent(found, slices.Concat(k.taken, k.objects))...)
	}
	return nil
}

func (k *cluster) find(ctx context.Context, s engine.Selector) ([]*manifest.Object, error) {
	if s.Label != "" {
		return cli.List(ctx, k.kube, s.GroupVersionKind(),
			client.InNamespace(s.Namespace), client.MatchingLabels{s.Label: s.Value})
	}
	o, err := k.get(ctx, manifest.New(s.APIVersion, s.Kind, s.Namespace, s.Name))
	if o == nil {
		return nil, err
	}
	return []*manifest.Object{o}, nil
}

// get returns nil if the cluster has no such object.
func (k *cluster) get(ctx context.Context, like *manifest.Object) (*manifest.Object, error) {
	o := manifest.New(like.GetAPIVersion(), like.GetKind(), "", "")
	err := k.kube.Get(ctx, client.ObjectKeyFromObject(like), o)
	if kerrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", manifest.Name(like), err)
	}
	return o, nil
}

// observe gives a subject what the cluster holds of it.
func (k *cluster) observe(ctx context.Context, s *render.Subject) error {
	k.taken = append(k.taken, s.Object)
	if s.GetName() == "" {
		return nil // Admission says so.
	}
	stored, err := k.get(ctx, s.Object)
	if stored == nil {
		return err
	}
	xr := stored
	if name := manifest.String(stored, "spec", "resourceRef", "name"); name != "" {
		if xr, err = k.get(ctx, manifest.New(s.GetAPIVersion(), s.XRD.Spec.Names.Kind, "", name)); err != nil {
			return err
		}
		xr = cmp.Or(xr, stored)
	}

	var composed []*manifest.Object
	for _, ref := range (engine.Request{XRD: s.XRD}).View(xr).GetResourceReferences() {
		o, err := k.get(ctx, manifest.New(ref.APIVersion, ref.Kind, s.Namespace(), ref.Name))
		if err != nil {
			return err
		}
		if o != nil && metav1.IsControlledBy(o, xr) {
			composed = append(composed, o)
		}
	}
	k.taken = slices.Concat(k.taken, composed, []*manifest.Object{xr})
	for _, o := range composed {
		if err := k.fetch(ctx, engine.ConnectionSecret(o)); err != nil {
			return err
		}
	}

	s.Replace(stored, xr, composed)
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range manifest.Child(stored.Object, "metadata", field) {
			if manifest.Child(s.Object.Object, "metadata", field)[key] == nil && !manifest.Applied(stored, key) {
				_ = unstructured.SetNestedField(s.Object.Object, value, "metadata", field, key) // Admission names a bad type.
			}
		}
	}
	return nil
}
