// Package idpsync manages the settings by which Coder takes groups, roles and organizations from OIDC claims.
//
// The three kinds differ little, so one external client in idpsync.go serves them all. kinds.go declares them, api.go
// has each one's calls to Coder, and settings.go has the form in which they all compare a spec with Coder.
//
// Settings have no ID, so a resource records that of their organization. It may take settings that are still a new
// Coder's, and its deletion makes them so again.
package idpsync

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// An external serves all three kinds. The settings always exist in Coder, so it only ever writes them.
type external[T reconciler.Managed] struct {
	*reconciler.Scope
	api    api
	spec   spec
	status *v1alpha1.SyncObservation

	// Observe sets these for the call that follows it.
	org  uuid.UUID
	want settings
}

func (e *external[T]) Observe(ctx context.Context, _ T) (managed.ExternalObservation, error) {
	if licensed.NothingToDelete(e.Scope) {
		return managed.ExternalObservation{}, nil
	}
	err := licensed.Require(ctx, e.Scope, e.api.feature)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.org, err = e.findOrganization(ctx)
	if err != nil || e.org == uuid.Nil {
		return managed.ExternalObservation{}, err
	}
	have, err := e.api.get(ctx, e.Coder, e.org)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "read the settings")
	}
	if e.Deleting() {
		return e.observeDeletion(ctx, have)
	}

	var names map[string]string
	if len(have.mapping) > 0 || e.spec.Mapping != nil {
		names, err = e.targetNames(ctx)
		if err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	*e.status = have.observation(e.org, names)

	isOurs := e.Owns(reconciler.Identity{ID: e.org.String(), Wanted: true})
	mayTake := e.spec.AdoptExisting || e.OnlyObserves() || have.equal(e.api.off)
	if !isOurs && !mayTake {
		return managed.ExternalObservation{}, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTaken)
	}
	e.want, err = e.spec.applyTo(have, names, e.api.noun)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if err := licensed.Claim(ctx, e.Scope, e.api.kind, e.org); err != nil {
		return managed.ExternalObservation{}, err
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: have.equal(e.want)}, nil
}

// observeDeletion reports the settings as existing until they are those of a new Coder again.
func (e *external[T]) observeDeletion(ctx context.Context, have settings) (managed.ExternalObservation, error) {
	// Settings that differ from what a resource saw before it went are someone's later work.
	if e.Departed() {
		names, err := e.targetNames(ctx)
		if err != nil {
			return managed.ExternalObservation{}, err
		}
		if !equality.Semantic.DeepEqual(have.observation(e.org, names), *e.status) {
			return managed.ExternalObservation{}, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTaken)
		}
	}
	if err := licensed.Claim(ctx, e.Scope, e.api.kind, e.org); err != nil {
		return managed.ExternalObservation{}, err
	}
	return managed.ExternalObservation{ResourceExists: !have.equal(e.api.off)}, nil
}

// targetNames returns the name for each ID that a mapping may lead to.
func (e *external[T]) targetNames(ctx context.Context) (map[string]string, error) {
	names, err := e.api.targets(ctx, e.Coder, e.org)
	return names, reconciler.Wrap(err, "list the "+e.api.noun)
}

// findOrganization returns the organization whose settings the resource manages. That is the spec's, and for a deletion
// the recorded one, or uuid.Nil if that is gone.
func (e *external[T]) findOrganization(ctx context.Context) (uuid.UUID, error) {
	if e.Deleting() {
		recorded, err := e.recordedOrganization(ctx)
		if recorded == nil {
			return uuid.Nil, err
		}
		return recorded.ID, nil
	}

	wanted, err := e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences)
	if err != nil || wanted == licensed.RecordedID(e.Resource) {
		return wanted, err
	}
	recorded, err := e.recordedOrganization(ctx)
	if err != nil {
		return uuid.Nil, err
	}
	// To follow the spec would leave a sync running in the old organization that no resource shows.
	if recorded != nil {
		return uuid.Nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgMoved, recorded.Name)
	}
	return wanted, nil
}

// recordedOrganization returns nil if no organization is recorded, or if it has been deleted.
func (e *external[T]) recordedOrganization(ctx context.Context) (*codersdk.Organization, error) {
	id := licensed.RecordedID(e.Resource)
	if id == uuid.Nil {
		return nil, nil
	}
	// Only the list will do, since Coder still answers for the ID of a deleted organization.
	all, err := e.Coder.Organizations(ctx)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the organizations")
	}
	i := slices.IndexFunc(all, func(org codersdk.Organization) bool { return org.ID == id })
	if i < 0 {
		return nil, nil
	}
	return &all[i], nil
}

// Create is never called, since the settings always exist.
func (e *external[T]) Create(context.Context, T) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

func (e *external[T]) Update(ctx context.Context, _ T) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, reconciler.Wrap(e.api.put(ctx, e.Coder, e.org, e.want), "write the settings")
}

func (e *external[T]) Delete(ctx context.Context, _ T) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, reconciler.Wrap(e.api.put(ctx, e.Coder, e.org, e.api.off), "turn the sync off")
}
