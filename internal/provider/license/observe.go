package license

import (
	"cmp"
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// observeOnly is Observe for a resource that only observes, and doesn't name its licence by a Secret.
func (e *external) observeOnly(ctx context.Context, all []codersdk.License) (managed.ExternalObservation, error) {
	shown := e.pick(all)
	if shown == nil {
		*e.status = v1alpha1.LicenseObservation{}
		return managed.ExternalObservation{}, nil
	}
	if shown.ended(e.Now) {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgObservedEnded, shown.ID)
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, e.report(ctx, *shown)
}

// pick returns the licence with the external name, or nil. A licence has no other name, so a resource without an
// external name gets the one that outlasts all others.
func (e *external) pick(all []codersdk.License) *terms {
	var best *terms
	for _, listed := range all {
		if e.ExternalName() != "" && !e.imports(listed) {
			continue
		}
		candidate, err := termsOf(listed.Claims)
		if err != nil {
			continue
		}
		// Old licences have no ID in their claims.
		candidate.ID = cmp.Or(candidate.ID, listed.UUID.String())
		if best == nil || candidate.outlasts(*best, e.Now) {
			best = &candidate
		}
	}
	return best
}
