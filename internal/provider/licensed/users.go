package licensed

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// IsTester reports whether a user owns the workspaces that test templates. The name alone is no proof, since people
// choose theirs at the identity provider.
func IsTester(username, email string) bool {
	return strings.HasPrefix(username, "coderplane-test-") && email == username+"@coderplane.invalid"
}

// A List is a list of users in a spec.
type List struct {
	// Field is the list's name in the spec, for messages.
	Field string
	// Members are its entries.
	Members []v1alpha1.Member
	// Present are the users that the list has in Coder now. Finding one of them costs no call.
	Present []codersdk.ReducedUser
	// Organization is the one in which all other users must be, if it is set.
	Organization uuid.UUID
}

// A Resolved list has Coder's account for each entry of a List.
type Resolved struct {
	// Users are in the order of the entries. One is nil if its entry leads to no account yet.
	Users []*codersdk.ReducedUser

	unresolved unresolved
}

// unresolved describes the references that give no ID.
type unresolved struct {
	// usernames are those of the User resources that exist, but are not in Coder yet.
	usernames []string
	// dangling is set if an entry refers to a User resource that doesn't exist.
	dangling *reconciler.Problem
}

// Has reports whether an entry leads to that account.
func (r Resolved) Has(id uuid.UUID) bool {
	return slices.ContainsFunc(r.Users, func(user *codersdk.ReducedUser) bool { return user != nil && user.ID == id })
}

// MayMean reports whether a reference that gives no ID may stand for that user, who must then be neither removed nor
// granted anything. A reference to a User that doesn't exist may stand for anyone.
func (r Resolved) MayMean(username string) bool {
	if r.unresolved.dangling != nil {
		return true
	}
	isUser := func(other string) bool { return strings.EqualFold(other, username) }
	return slices.ContainsFunc(r.unresolved.usernames, isUser)
}

// Resolve finds the account of each entry. An entry without one is no error, and only sets the Scope's Waiting: that a
// newcomer hasn't signed in yet must not delay the removal of someone who left. If a dangling reference does keep
// someone from being removed, Resolve sets the Scope's RemovalsHeld.
func (l List) Resolve(ctx context.Context, s *reconciler.Scope) (Resolved, error) {
	names, unresolved, err := l.followReferences(ctx, s)
	if err != nil {
		return Resolved{}, err
	}
	users, err := l.findUsers(ctx, s, names)
	if err != nil {
		return Resolved{}, err
	}

	resolved := Resolved{Users: users, unresolved: unresolved}
	unlisted := func(user codersdk.ReducedUser) bool { return !resolved.Has(user.ID) }
	if unresolved.dangling != nil && slices.ContainsFunc(l.Present, unlisted) {
		s.RemovalsHeld = unresolved.dangling
	}
	return resolved, nil
}

// followReferences returns the name or ID of each entry's user, or "" for a reference that gives no ID.
func (l List) followReferences(ctx context.Context, s *reconciler.Scope) ([]string, unresolved, error) {
	// A list without references must work while the kind User is inactive.
	var resources map[string]*v1alpha1.User
	if slices.ContainsFunc(l.Members, func(m v1alpha1.Member) bool { return m.UserRef != nil }) {
		var err error
		resources, err = s.Users(ctx)
		if err != nil {
			return nil, unresolved{}, err
		}
	}

	var open unresolved
	names := make([]string, len(l.Members))
	for i, member := range l.Members {
		if member.UserRef == nil {
			names[i] = member.User
			continue
		}
		user := resources[member.UserRef.Name]
		switch {
		case user == nil:
			open.dangling = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoReferent, l.Field, member.UserRef.Name)
			s.Waiting = open.dangling
		case user.Status.AtProvider.ID == "":
			open.usernames = append(open.usernames, user.Spec.ForProvider.Username)
			s.Waiting = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgReferentPending, l.Field, member.UserRef.Name)
		default:
			names[i] = user.Status.AtProvider.ID
		}
	}
	return names, open, nil
}

// findUsers returns the account for each name or ID, or nil where there is none.
func (l List) findUsers(ctx context.Context, s *reconciler.Scope, names []string) ([]*codersdk.ReducedUser, error) {
	present := map[string]*codersdk.ReducedUser{}
	for _, user := range l.Present {
		present[user.ID.String()] = &user
		present[strings.ToLower(user.Username)] = &user
	}

	users := make([]*codersdk.ReducedUser, len(names))
	seen := map[uuid.UUID]bool{}
	var missing []string
	for i, name := range names {
		if name == "" {
			continue
		}
		user := present[strings.ToLower(name)]
		if user == nil {
			var err error
			user, err = l.lookUp(ctx, s, name)
			if err != nil {
				return nil, err
			}
		}
		if user == nil {
			missing = append(missing, name)
			continue
		}
		if seen[user.ID] {
			return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgTwice, l.Field, user.Username)
		}
		seen[user.ID] = true
		users[i] = user
	}

	if len(missing) > 0 {
		place := "Coder"
		if l.Organization != uuid.Nil {
			place = "the organization"
		}
		s.Waiting = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoUsers, l.Field, place, ForMessage(missing))
	}
	return users, nil
}

// lookUp asks Coder for an account that the list doesn't have yet. It keeps out the users that Coder would add and then
// not list, who would be added again on every poll.
func (l List) lookUp(ctx context.Context, s *reconciler.Scope, nameOrID string) (*codersdk.ReducedUser, error) {
	user, err := liveUser(ctx, s.Coder, nameOrID)
	if err != nil {
		return nil, reconciler.Wrap(err, "get a user")
	}
	switch {
	case user == nil:
		return nil, nil
	case user.ID.String() == codersdk.PrebuildsSystemUserID:
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgSystemUser, l.Field, user.Username)
	case l.Organization != uuid.Nil && !slices.Contains(user.OrganizationIDs, l.Organization):
		return nil, nil
	}
	return &user.ReducedUser, nil
}

// liveUser returns an account, or nil if it is missing or deleted.
func liveUser(ctx context.Context, c *coder.Client, nameOrID string) (*codersdk.User, error) {
	user, err := coder.Found(c.User(ctx, nameOrID))
	if user == nil || strings.EqualFold(user.Username, nameOrID) {
		return user, err
	}
	// Coder finds a deleted account by its ID, but not by its name.
	named, err := coder.Found(c.User(ctx, user.Username))
	if named == nil || named.ID != user.ID {
		return nil, err
	}
	return named, nil
}
