package user

import (
	"cmp"
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// find returns the account with the external name, else the one with both the username and the address, else the one
// that we knew.
func (e *external) find(ctx context.Context) (*codersdk.User, error) {
	named, err := coder.Found(e.Coder.User(ctx, e.spec.Username))
	matches := named != nil && e.hasEmail(*named)
	if err != nil || (named != nil && e.recorded(*named)) || (matches && e.ExternalName() == "") {
		return named, reconciler.Wrap(err, "get the user")
	}
	known, err := e.known(ctx)
	if err != nil || known != nil || named == nil {
		return known, err
	}
	if matches {
		return named, nil
	}
	*e.status = v1alpha1.UserObservation{}
	return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Username)
}

// look returns the account with the external name or, if there is none, with the username and any address given.
func (e *external) look(ctx context.Context) (*codersdk.User, error) {
	named, err := coder.Found(e.Coder.User(ctx, e.spec.Username))
	switch {
	case err != nil:
		return nil, reconciler.Wrap(err, "get the user")
	case e.ExternalName() != "" && (named == nil || !e.recorded(*named)):
		return e.known(ctx)
	case e.ExternalName() == "" && named != nil && e.spec.Email != "" && !e.hasEmail(*named):
		*e.status = v1alpha1.UserObservation{}
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgOtherPerson, e.spec.Username)
	}
	return named, nil
}

// claim records the account that was found as ours, or refuses it. The generated Secret tells the successor of a
// deleted resource which account that made.
func (e *external) claim(ctx context.Context, generated *reconciler.Secret) error {
	id := e.user.ID.String()
	shown := e.status.ID == id && e.Resource.GetAnnotations()[v1alpha1.AnnotationObserved] != id
	// The first release recorded no ID, but Crossplane has noted that it made an account.
	made := shown && !meta.GetExternalCreateSucceeded(e.Resource).IsZero() ||
		generated.Annotations[v1alpha1.AnnotationUserID] == id
	ours := e.Owns(reconciler.Identity{
		ID: id, Name: e.user.Username, CreatedAt: e.user.CreatedAt, Proven: made && e.ExternalName() == "",
	})
	switch looks := !reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate) && !e.Deleting(); {
	case looks && (ours || shown):
		return nil
	case looks:
		return e.Annotate(ctx, map[string]string{v1alpha1.AnnotationObserved: id})
	case ours && e.Deleting():
		return nil
	case ours, e.spec.AdoptExisting && !e.Deleting():
		if err := e.Record(ctx, id, true); err != nil || !generated.Exists() || e.spec.AdoptExisting {
			return err
		}
		return e.AnnotateSecret(ctx, generated, v1alpha1.AnnotationUserID, id)
	// It was managed before adoptExisting was needed. It still is, but is never deleted.
	case shown && e.ExternalName() == "" && !e.Deleting():
		return nil
	}
	*e.status = v1alpha1.UserObservation{}
	return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNotOurs, e.user.Username)
}

// knownID returns the external name, or else the ID in the status, unless we have only looked at that account.
func (e *external) knownID() string {
	if e.status.ID == e.Resource.GetAnnotations()[v1alpha1.AnnotationObserved] {
		return e.ExternalName()
	}
	return cmp.Or(e.ExternalName(), e.status.ID)
}

// known returns the account with the recorded ID, whatever its names are now, or nil.
//
// Only the whole list proves it gone. A lookup still finds a deleted account, and calls one missing
// that Coder failed to read or that the token may not see.
func (e *external) known(ctx context.Context) (*codersdk.User, error) {
	if e.knownID() == "" {
		return nil, nil
	}
	me, err := e.Coder.User(ctx, codersdk.Me)
	if err != nil {
		return nil, reconciler.Wrap(err, "check the token")
	}
	if !coder.HasRole(me, codersdk.RoleOwner, codersdk.RoleUserAdmin) {
		return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsRefused, msgNotAdmin, me.Username)
	}
	return e.search(ctx, "", e.recorded)
}

func (e *external) recorded(u codersdk.User) bool { return u.ID.String() == e.knownID() }

// search returns the first account that a query finds and that matches, or nil.
func (e *external) search(ctx context.Context, query string, match func(codersdk.User) bool) (*codersdk.User, error) {
	found, err := e.Coder.Users(ctx, codersdk.UsersRequest{SearchQuery: query})
	if i := slices.IndexFunc(found.Users, match); i >= 0 {
		return &found.Users[i], nil
	}
	return nil, reconciler.Wrap(err, "search for the user")
}
