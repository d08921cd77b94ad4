// Package license keeps a licence in Coder.
package license

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// Kind is the behaviour of License.
var Kind = reconciler.Kind{
	Name: v1alpha1.KindLicense,
	External: func(p *reconciler.Pass) reconciler.External {
		cr := p.Resource.(*v1alpha1.License)
		return &external{Pass: p, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
	},
	Inputs: func(mg reconciler.Managed) reconciler.Inputs {
		return reconciler.Inputs{Secrets: []string{mg.(*v1alpha1.License).Spec.ForProvider.SecretRef.Name}}
	},
}

type external struct {
	*reconciler.Pass
	spec   v1alpha1.LicenseParameters
	status *v1alpha1.LicenseObservation

	jwt      string
	want     terms
	uploaded bool     // Coder has the wanted licence, from us or from anyone.
	ours     []string // The IDs of the licences in Coder that this resource uploaded.
	remove   []int32  // Coder's numbers for those of them that are due to go.
}

func (e *external) Observe(ctx context.Context) (reconciler.Observation, error) {
	all, err := e.Coder.Licenses(ctx)
	if err != nil {
		return reconciler.Observation{}, reconciler.Wrap(err, "list the licences")
	}
	if !e.Deleting() {
		if err := e.read(ctx); err != nil {
			return reconciler.Observation{}, err
		}
	}
	recorded := strings.Fields(e.Resource.GetAnnotations()[v1alpha1.AnnotationUploaded])
	for _, l := range all {
		t, err := termsOf(l.Claims)
		if err != nil {
			continue // Not one that we could have uploaded.
		}
		wanted := !e.Deleting() && t.id() == e.want.id()
		e.uploaded = e.uploaded || wanted
		if !slices.Contains(recorded, t.id()) {
			continue
		}
		e.ours = append(e.ours, t.id())
		if e.Deleting() || (!wanted && (e.want.inForce(e.Now) || t.ended(e.Now))) {
			e.remove = append(e.remove, l.ID)
		}
	}
	if !e.uploaded {
		return reconciler.Observation{Exists: len(e.ours) > 0, Drifted: true}, nil
	}

	features, err := e.Coder.Features(ctx)
	if err != nil {
		return reconciler.Observation{}, err
	}
	*e.status = v1alpha1.LicenseObservation{ID: e.want.ID, StartsAt: timeOf(e.want.NotBefore), ExpiresAt: timeOf(e.want.expiry()), Entitlements: features}
	o := reconciler.Observation{Exists: true, Upkeep: len(e.remove) > 0}
	if e.want.NotBefore != nil {
		o.Due = e.want.NotBefore.Time
	}
	if e.want.ended(e.Now) {
		o.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, "the licence in Secret %q has expired: store a new one there", e.spec.SecretRef.Name)
	}
	return o, nil
}

func (e *external) read(ctx context.Context) (err error) {
	if e.jwt, err = e.Input(ctx, e.spec.SecretRef, v1alpha1.KeyLicense); err != nil {
		return err
	}
	if e.want, err = parse(e.jwt); err != nil {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, "Secret %q doesn't hold a licence: store the JWT that Coder issued there, and nothing else", e.spec.SecretRef.Name)
	}
	return nil
}

// Create records the licence as ours before it uploads it.
func (e *external) Create(ctx context.Context) (managed.ConnectionDetails, error) {
	ids := append(slices.Clone(e.ours), e.want.id())
	slices.Sort(ids)
	if err := e.Annotate(ctx, map[string]string{v1alpha1.AnnotationUploaded: strings.Join(ids, " ")}); err != nil {
		return nil, err
	}
	_, err := e.Coder.AddLicense(ctx, codersdk.AddLicenseRequest{License: e.jwt})
	if coder.Is(err, coder.Invalid) {
		// For an expired licence Coder's detail says how long ago, which would differ on each pass.
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, "Coder refuses the licence in Secret %q: it has expired, is for another deployment, or isn't signed by Coder. Store a valid one there", e.spec.SecretRef.Name)
	}
	return nil, reconciler.Wrap(err, "upload the licence")
}

// Update removes old licences only after a pass has seen the new one in Coder.
func (e *external) Update(ctx context.Context) (managed.ConnectionDetails, error) {
	if !e.uploaded {
		return e.Create(ctx)
	}
	return nil, e.Delete(ctx)
}

func (e *external) Delete(ctx context.Context) error {
	for _, id := range e.remove {
		if err := e.Coder.DeleteLicense(ctx, id); err != nil && !coder.Is(err, coder.NotFound) {
			return reconciler.Wrap(err, "remove a licence")
		}
	}
	return nil
}
