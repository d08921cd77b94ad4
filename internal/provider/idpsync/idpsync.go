// Package idpsync manages the settings by which Coder takes groups, roles and organizations from OIDC claims.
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

	org  uuid.UUID
	want settings
}

func (e *external[T]) Observe(ctx context.Context, _ T) (o managed.ExternalObservation, err error) {
	if licensed.NothingToDelete(e.Scope) {
		return o, nil
	}
	if err := licensed.Require(ctx, e.Scope, e.api.feature); err != nil {
		return o, err
	}
	if err := e.findOrganization(ctx); err != nil || e.org == uuid.Nil {
		return o, err
	}
	have, err := e.api.get(ctx, e.Coder, e.org)
	if err != nil {
		return o, reconciler.Wrap(err, "read the settings")
	}
	if e.Deleting() {
		return e.observeDeletion(ctx, have)
	}
	var names map[string]string
	if len(have.mapping) > 0 || e.spec.Mapping != nil {
		if names, err = e.api.targets(ctx, e.Coder, e.org); err != nil {
			return o, reconciler.Wrap(err, "list the "+e.api.noun)
		}
	}
	*e.status = have.observation(e.org, names)
	mayTake := e.spec.AdoptExisting || e.OnlyObserves() || have.equal(e.api.off)
	if licensed.Recorded(e.Resource) != e.org && !mayTake {
		return o, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTaken)
	}
	if e.want, err = e.spec.over(have, names, e.api.noun); err != nil {
		return o, err
	}
	o.ResourceExists, o.ResourceUpToDate = true, have.equal(e.want)
	return o, licensed.Claim(ctx, e.Scope, e.api.kind, e.org)
}

func (e *external[T]) observeDeletion(ctx context.Context, have settings) (o managed.ExternalObservation, err error) {
	// Settings have no ID of their own. Those that differ from what a departed resource saw are someone's later work.
	if e.Departed() {
		names, err := e.api.targets(ctx, e.Coder, e.org)
		if err != nil {
			return o, reconciler.Wrap(err, "list the "+e.api.noun)
		}
		if !equality.Semantic.DeepEqual(have.observation(e.org, names), *e.status) {
			return o, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTaken)
		}
	}
	o.ResourceExists = !have.equal(e.api.off)
	return o, licensed.Claim(ctx, e.Scope, e.api.kind, e.org)
}

// findOrganization takes the spec's, and for a deletion the recorded one. It uses the list, since Coder still answers
// for the ID of a deleted organization.
func (e *external[T]) findOrganization(ctx context.Context) (err error) {
	if !e.Deleting() {
		if e.org, err = e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences); err != nil {
			return err
		}
	}
	recorded := licensed.Recorded(e.Resource)
	if recorded == uuid.Nil || recorded == e.org {
		return nil
	}
	all, err := e.Coder.Organizations(ctx)
	switch i := slices.IndexFunc(all, func(o codersdk.Organization) bool { return o.ID == recorded }); {
	case i >= 0 && e.Deleting():
		e.org = recorded
	case i >= 0: // To follow the spec would leave a sync running there that no resource shows.
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgMoved, all[i].Name)
	}
	return reconciler.Wrap(err, "list the organizations")
}

func (e *external[T]) Create(context.Context, T) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

func (e *external[T]) Update(ctx context.Context, _ T) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, reconciler.Wrap(e.api.put(ctx, e.Coder, e.org, e.want), "write the settings")
}

func (e *external[T]) Delete(ctx context.Context, _ T) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, reconciler.Wrap(e.api.put(ctx, e.Coder, e.org, e.api.off), "turn the sync off")
}
