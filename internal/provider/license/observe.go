package license

import (
	"cmp"
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// look reports the licence with the external name. A licence has no other name, so without one it reports the one
// that ends last, among those in force if there are any.
func (e *external) look(ctx context.Context, all []codersdk.License) (o managed.ExternalObservation, err error) {
	for _, l := range all {
		t, err := termsOf(l.Claims)
		if err != nil || (e.ExternalName() != "" && !e.imports(l)) {
			continue
		}
		if !o.ResourceExists || e.outlasts(t, e.want) {
			t.ID = cmp.Or(t.ID, l.UUID.String())
			e.want, o.ResourceExists, o.ResourceUpToDate = t, true, true
		}
	}
	if !o.ResourceExists {
		*e.status = v1alpha1.LicenseObservation{}
		return o, nil
	}
	if e.want.ended(e.Now) {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgObservedEnded, e.want.ID)
	}
	return o, e.report(ctx)
}

func (e *external) outlasts(a, b terms) bool {
	if a.inForce(e.Now) != b.inForce(e.Now) {
		return a.inForce(e.Now)
	}
	return unix(a.expiry()) > unix(b.expiry())
}
