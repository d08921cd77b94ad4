package user

import (
	"cmp"
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// find returns the account that the resource means, or nil. Whether that is ours is for claim to say. If the username
// is another person's, find empties the status and returns a Problem.
func (e *external) find(ctx context.Context) (*codersdk.User, error) {
	named, err := coder.Found(e.Coder.User(ctx, e.spec.Username))
	if err != nil {
		return nil, reconciler.Wrap(err, "get the user")
	}
	if e.OnlyObserves() {
		return e.findToObserve(ctx, named)
	}

	// At rest the account has the spec's username, and nothing more needs to be asked.
	if named != nil && e.hasKnownID(*named) {
		return named, nil
	}
	matchesSpec := named != nil && e.hasEmail(*named)
	if matchesSpec && e.ExternalName() == "" {
		return named, nil
	}
	// The account may have been renamed, in Coder or in the spec.
	known, err := e.findByKnownID(ctx)
	if err != nil || known != nil {
		return known, err
	}
	if matchesSpec {
		return named, nil
	}
	if named == nil {
		return e.findByDeed(ctx)
	}
	*e.status = v1alpha1.UserObservation{}
	return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Username)
}

// findToObserve returns the account with the external name. Without an external name it returns named, the account
// with the spec's username, provided that this has any address that the spec gives.
func (e *external) findToObserve(ctx context.Context, named *codersdk.User) (*codersdk.User, error) {
	if e.ExternalName() != "" {
		if named != nil && e.hasKnownID(*named) {
			return named, nil
		}
		return e.findByKnownID(ctx)
	}
	if named != nil && e.spec.Email != "" && !e.hasEmail(*named) {
		*e.status = v1alpha1.UserObservation{}
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgOtherPerson, e.spec.Username)
	}
	return named, nil
}

// knownID returns the ID of the account that the resource had before this reconcile, or "".
func (e *external) knownID() string { return cmp.Or(e.ExternalName(), e.managedID()) }

// findByKnownID returns the account with the known ID, whatever its names are now, or nil.
//
// Only the whole list proves it gone. A lookup still finds a deleted account, and calls one missing
// that Coder failed to read or that the token may not see.
func (e *external) findByKnownID(ctx context.Context) (*codersdk.User, error) {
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
	return e.search(ctx, "", e.hasKnownID)
}

// findByDeed returns an account of ours that a restore has brought back under an earlier username, or nil.
func (e *external) findByDeed(ctx context.Context) (*codersdk.User, error) {
	if !e.HasDeed() {
		return nil, nil
	}
	found, err := e.findByEmail(ctx)
	if found == nil || !e.Held(found.ID.String()) {
		return nil, err
	}
	return found, nil
}

func (e *external) findByEmail(ctx context.Context) (*codersdk.User, error) {
	return e.search(ctx, `search:"`+e.spec.Email+`"`, e.hasEmail)
}

func (e *external) hasKnownID(u codersdk.User) bool { return u.ID.String() == e.knownID() }

// search returns the first account that a query finds and that matches, or nil.
func (e *external) search(ctx context.Context, query string, match func(codersdk.User) bool) (*codersdk.User, error) {
	found, err := e.Coder.Users(ctx, codersdk.UsersRequest{SearchQuery: query})
	if i := slices.IndexFunc(found.Users, match); i >= 0 {
		return &found.Users[i], nil
	}
	return nil, reconciler.Wrap(err, "search for the user")
}
