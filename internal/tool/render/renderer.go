package main

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/tool/converge"
	"github.com/coderplane/coderplane/internal/tool/crossplane"
	"github.com/coderplane/coderplane/internal/tool/manifest"
)

// A renderer renders the subjects of one input.
type renderer struct {
	options options
	input   *input
	catalog *catalog
	session *crossplane.Session
}

// all returns a result for each subject, in their order. Control planes are rendered first, and each
// subject sees those before it, so that a controlPlaneRef finds what it names.
func (r *renderer) all(ctx context.Context) ([]*crossplane.Result, error) {
	results := make([]*crossplane.Result, len(r.input.subjects))
	cluster := r.input.required
	for _, controlPlanes := range []bool{true, false} {
		for i, s := range r.input.subjects {
			if strings.Contains(s.GetKind(), platform.KindControlPlane) != controlPlanes {
				continue
			}
			res, left, err := r.one(ctx, s, cluster)
			if err != nil {
				return nil, refused(r.options.xr, s.Object, err)
			}
			results[i], cluster = res, slices.Concat(left, cluster)
			if s.IsClaim() {
				// Crossplane copies the composite's status to its claim.
				claim := s.DeepCopy()
				claim.Object["status"] = res.Composite.Object["status"]
				cluster = append(cluster, claim)
			}
		}
	}
	return results, nil
}

// one renders a subject, and also returns the objects that it leaves in the cluster.
func (r *renderer) one(
	ctx context.Context, s subject, cluster []*manifest.Object,
) (*crossplane.Result, []*manifest.Object, error) {
	xr, err := r.composite(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	comp, err := r.catalog.choose(xr, s.XRD)
	if err != nil {
		return nil, nil, err
	}
	req := crossplane.Request{XR: xr, XRD: s.XRD, Composition: comp, Observed: r.input.observed}
	// A copy of the subject among the required resources must not take its place.
	req.Required = slices.DeleteFunc(slices.Clone(cluster), func(o *manifest.Object) bool { return manifest.Same(o, xr) })

	if r.options.converged {
		end, err := converge.Run(ctx, r.session, req)
		if err != nil {
			return nil, nil, err
		}
		return end.Result, end.Cluster, nil
	}
	res, err := r.session.Render(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	return res, res.Objects(), nil
}

// composite returns the subject's composite, with the identity and the status that OBSERVED shows.
func (r *renderer) composite(ctx context.Context, s subject) (*manifest.Object, error) {
	kind := s.XRD.Spec.Names.Kind
	owner := &metav1.OwnerReference{Name: compositeName(s.GetName())}
	for _, o := range r.input.observed {
		if ref := metav1.GetControllerOf(o); ref != nil {
			owner = ref
		}
	}

	xr := s.Object
	if s.IsClaim() {
		var err error
		if xr, err = r.session.CompositeFor(ctx, s.Object, kind, owner.Name); err != nil {
			return nil, err
		}
	}
	if xr.GetUID() == "" {
		xr.SetUID(owner.UID)
	}
	if p := r.input.previous; p != nil && p.Object["status"] != nil {
		xr.Object["status"] = p.Object["status"]
	}
	return xr, nil
}

// compositeName names a claim's composite as Crossplane does, but with a suffix that isn't random.
func compositeName(claim string) string {
	const longestBase = 57
	return strings.TrimRight(claim[:min(len(claim), longestBase)], ".") + "-xxxxx"
}
