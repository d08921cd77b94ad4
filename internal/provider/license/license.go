// Package license keeps a licence in Coder.
//
// Coder holds any number of licences. When the Secret changes, the resource uploads the new one, and removes those that
// it uploaded before once the new one is in force. license.go is the external client, and observe.go is its Observe for
// a resource that only observes. terms.go reads a licence's claims, refusal.go keeps a refused licence from being sent
// again and again, and metrics.go exports when licences end.
package license

import (
	"context"
	"fmt"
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

	// Observe sets these for the call that follows it.
	wanted  license   // The licence in the Secret. A deletion doesn't read it.
	inCoder inventory // What Coder's licences mean to this resource.
	attempt string    // Identifies an upload of the wanted licence, if that is due. See attemptID.
}

// A license is one in a Secret.
type license struct {
	terms
	jwt string
}

// An inventory sorts the licences in Coder.
type inventory struct {
	hasWanted bool     // Coder has the licence in the Secret, from us or from anyone.
	ours      []string // The IDs of those that this resource uploaded or imported.
	remove    []int32  // Coder's numbers for those of ours that are due to go.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.License) (managed.ExternalObservation, error) {
	all, err := e.Coder.Licenses(ctx)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "list the licences")
	}
	namedBySecret := e.ExternalName() == "" && e.spec.SecretRef.Name != ""
	if e.OnlyObserves() && !namedBySecret {
		return e.observeOnly(ctx, all)
	}
	if e.Deleting() {
		e.inCoder = e.takeInventory(all)
		return managed.ExternalObservation{ResourceExists: len(e.inCoder.ours) > 0}, nil
	}

	e.wanted, err = e.readSecret(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.inCoder = e.takeInventory(all)
	if !e.inCoder.hasWanted {
		e.attempt, err = e.attemptID(ctx)
		if err != nil {
			return managed.ExternalObservation{}, err
		}
		return managed.ExternalObservation{ResourceExists: len(e.inCoder.ours) > 0}, e.recallRefusal()
	}

	e.status.Refusal = nil
	if err := e.report(ctx, e.wanted.terms); err != nil {
		return managed.ExternalObservation{}, err
	}
	e.MaintenanceDue = len(e.inCoder.remove) > 0
	e.Waiting = e.whyUnused()
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, nil
}

func (e *external) readSecret(ctx context.Context) (license, error) {
	jwt, err := e.Input(ctx, e.spec.SecretRef, v1alpha1.KeyLicense)
	if err != nil {
		return license{}, err
	}
	terms, err := parse(jwt)
	if err != nil {
		return license{}, reconciler.Problemf(v1alpha1.ReasonInvalid, msgNotALicense, e.spec.SecretRef.Name)
	}
	return license{terms: terms, jwt: jwt}, nil
}

// sort finds the wanted licence, ours, and those that are due to go.
func (e *external) takeInventory(all []codersdk.License) inventory {
	var found inventory
	for _, listed := range all {
		terms, err := termsOf(listed.Claims)
		if err != nil {
			continue // We can't have uploaded this one.
		}
		isWanted := !e.Deleting() && terms.id() == e.wanted.id()
		if isWanted {
			found.hasWanted = true
		}
		// Anyone who uploads this licence gives it the same ID, so the deed must tell our upload from theirs.
		upload := fmt.Sprintf("%s@%d", terms.id(), listed.UploadedAt.UnixMicro())
		if !e.Owns(reconciler.Identity{ID: terms.id(), Proven: e.imports(listed) || e.Held(upload)}) {
			continue
		}
		e.Hold(upload)
		found.ours = append(found.ours, terms.id())

		// An old licence stays for as long as it works and the new one doesn't yet.
		superseded := !isWanted && (e.wanted.inForce(e.Now) || terms.ended(e.Now))
		if e.Deleting() || superseded {
			found.remove = append(found.remove, listed.ID)
		}
	}
	return found
}

// imports reports whether the external name names a licence. That takes its UUID, since Coder's numbers start again in
// each database, and could name another.
func (e *external) imports(l codersdk.License) bool { return l.UUID.String() == e.ExternalName() }

// report shows a licence in the status, with what Coder makes of all its licences.
func (e *external) report(ctx context.Context, shown terms) error {
	features, licenseErrors, err := e.Coder.Features(ctx)
	if err != nil {
		return err
	}
	e.status.ID = shown.ID
	e.status.StartsAt = timeOf(shown.NotBefore)
	e.status.ExpiresAt = timeOf(shown.expiry())
	e.status.Entitlements = features
	e.status.Errors = licenseErrors
	// The entitlements change, and an old licence may go, when this one comes into force.
	if shown.NotBefore != nil {
		e.RequeueAt = shown.NotBefore.Time
	}
	return nil
}

// whyUnused returns why Coder makes no use of the wanted licence although it has it, or nil.
func (e *external) whyUnused() *reconciler.Problem {
	if e.wanted.ended(e.Now) {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgExpired, e.spec.SecretRef.Name)
	}
	for _, message := range e.status.Errors {
		if e.wanted.ID != "" && strings.Contains(message, e.wanted.ID) {
			return reconciler.Problemf(v1alpha1.ReasonInvalid, msgRefused, e.spec.SecretRef.Name, message)
		}
	}
	return nil
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.License) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.upload(ctx)
}

// Update removes old licences only after Observe has seen the new one in Coder.
func (e *external) Update(ctx context.Context, _ *v1alpha1.License) (managed.ExternalUpdate, error) {
	if !e.inCoder.hasWanted {
		return managed.ExternalUpdate{}, e.upload(ctx)
	}
	return managed.ExternalUpdate{}, e.removeDue(ctx)
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.License) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.removeDue(ctx)
}

func (e *external) removeDue(ctx context.Context) error {
	for _, id := range e.inCoder.remove {
		if err := coder.IgnoreNotFound(e.Coder.DeleteLicense(ctx, id)); err != nil {
			return reconciler.Wrap(err, "remove a licence")
		}
	}
	return nil
}

// upload records the licence as ours before it sends it.
func (e *external) upload(ctx context.Context) error {
	ids := append(slices.Clone(e.inCoder.ours), e.wanted.id())
	slices.Sort(ids)
	if err := e.Record(ctx, strings.Join(ids, " "), false); err != nil {
		return err
	}
	_, err := e.Coder.AddLicense(ctx, codersdk.AddLicenseRequest{License: e.wanted.jwt})
	if coder.Is(err, coder.Invalid) {
		return e.rememberRefusal(coder.ErrorMessage(err))
	}
	return reconciler.Wrap(err, "upload the licence")
}
