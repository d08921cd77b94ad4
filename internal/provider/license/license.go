// Package license keeps a licence in Coder.
package license

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of License.
var Kind = reconciler.Kind{
	Name:      v1alpha1.KindLicense,
	Connector: reconciler.WithConnector(connect),
	Feature:   "licences",
	RecordKey: v1alpha1.AnnotationUploaded, // It may own several.
}

func connect(s *reconciler.Scope, cr *v1alpha1.License) managed.TypedExternalClient[*v1alpha1.License] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.LicenseParameters
	status *v1alpha1.LicenseObservation

	jwt      string
	want     terms
	attempt  string   // What an upload would stand on. See recallRefusal.
	uploaded bool     // Coder has the wanted licence, from us or from anyone.
	ours     []string // The IDs of the licences in Coder that this resource uploaded or imported.
	remove   []int32  // Coder's numbers for those of them that are due to go.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.License) (o managed.ExternalObservation, err error) {
	all, err := e.Coder.Licenses(ctx)
	if err != nil {
		return o, reconciler.Wrap(err, "list the licences")
	}
	if e.OnlyObserves() && (e.ExternalName() != "" || e.spec.SecretRef.Name == "") {
		return e.look(ctx, all)
	}
	if !e.Deleting() {
		if e.jwt, err = e.Input(ctx, e.spec.SecretRef, v1alpha1.KeyLicense); err != nil {
			return o, err
		}
		if e.want, err = parse(e.jwt); err != nil {
			return o, reconciler.Problemf(v1alpha1.ReasonInvalid, msgNotALicense, e.spec.SecretRef.Name)
		}
	}
	e.sort(all)
	o.ResourceExists = len(e.ours) > 0
	if e.Deleting() {
		return o, nil
	}
	if !e.uploaded {
		return o, e.recallRefusal(ctx)
	}
	e.status.Refusal = nil
	if err := e.report(ctx); err != nil {
		return o, err
	}
	e.MaintenanceDue, e.Waiting = len(e.remove) > 0, e.fault()
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, nil
}

// sort finds the wanted licence, ours, and those that are due to go.
func (e *external) sort(all []codersdk.License) {
	for _, l := range all {
		t, err := termsOf(l.Claims)
		if err != nil {
			continue // Not one that we could have uploaded.
		}
		wanted := !e.Deleting() && t.id() == e.want.id()
		e.uploaded = e.uploaded || wanted
		if !e.Owns(reconciler.Identity{ID: t.id(), Proven: e.imports(l)}) {
			continue
		}
		e.ours = append(e.ours, t.id())
		if e.Deleting() || (!wanted && (e.want.inForce(e.Now) || t.ended(e.Now))) {
			e.remove = append(e.remove, l.ID)
		}
	}
}

// imports knows a licence by its UUID. Coder's numbers start again in each database, and could name another.
func (e *external) imports(l codersdk.License) bool { return l.UUID.String() == e.ExternalName() }

func (e *external) report(ctx context.Context) error {
	features, licenseErrors, err := e.Coder.Features(ctx)
	if err != nil {
		return err
	}
	e.status.ID, e.status.Entitlements, e.status.Errors = e.want.ID, features, licenseErrors
	e.status.StartsAt, e.status.ExpiresAt = timeOf(e.want.NotBefore), timeOf(e.want.expiry())
	if e.want.NotBefore != nil {
		e.RequeueAt = e.want.NotBefore.Time
	}
	return nil
}

// fault returns why Coder makes no use of the licence that it holds, if so.
func (e *external) fault() *reconciler.Problem {
	if e.want.ended(e.Now) {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgExpired, e.spec.SecretRef.Name)
	}
	for _, said := range e.status.Errors {
		if e.want.ID != "" && strings.Contains(said, e.want.ID) {
			return reconciler.Problemf(v1alpha1.ReasonInvalid, msgRefused, e.spec.SecretRef.Name, said)
		}
	}
	return nil
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.License) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.upload(ctx)
}

// Update removes old licences only after Observe has seen the new one in Coder.
func (e *external) Update(ctx context.Context, cr *v1alpha1.License) (u managed.ExternalUpdate, err error) {
	if !e.uploaded {
		return u, e.upload(ctx)
	}
	_, err = e.Delete(ctx, cr)
	return u, err
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.License) (d managed.ExternalDelete, err error) {
	for _, id := range e.remove {
		if err := coder.IgnoreNotFound(e.Coder.DeleteLicense(ctx, id)); err != nil {
			return d, reconciler.Wrap(err, "remove a licence")
		}
	}
	return d, nil
}

// upload records the licence as ours before it sends it.
func (e *external) upload(ctx context.Context) error {
	ids := append(slices.Clone(e.ours), e.want.id())
	slices.Sort(ids)
	if err := e.Record(ctx, strings.Join(ids, " "), false); err != nil {
		return err
	}
	_, err := e.Coder.AddLicense(ctx, codersdk.AddLicenseRequest{License: e.jwt})
	if coder.Is(err, coder.Invalid) {
		return e.rememberRefusal(coder.ErrorMessage(err))
	}
	return reconciler.Wrap(err, "upload the licence")
}
