package controllertest

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Referrer returns a kind that tests references. It takes the place of License, calls nothing in Coder, and shows
// what resolve returns as its ID.
func Referrer(resolve func(context.Context, *reconciler.Scope) (string, error)) reconciler.Kind {
	type license = *v1alpha1.License
	connect := func(s *reconciler.Scope, _ license) managed.TypedExternalClient[license] {
		observe := func(ctx context.Context, cr license) (o managed.ExternalObservation, err error) {
			cr.Status.AtProvider.ID, err = resolve(ctx, s)
			return managed.ExternalObservation{ResourceExists: !s.Deleting(), ResourceUpToDate: true}, err
		}
		return managed.TypedExternalClientFns[license]{ObserveFn: observe}
	}
	return reconciler.Kind{Name: v1alpha1.KindLicense, Connector: reconciler.WithConnector(connect)}
}
