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
	Field   string // For messages.
	Members []v1alpha1.Member
	Present []codersdk.ReducedUser // Those that Coder's own list has, who cost no call.
	Within  uuid.UUID              // The organization in which the others must be, if any.

	spared   []string            // See Spares.
	dangling *reconciler.Problem // Set if an entry refers to no User at all.
}

// Resolve returns the user of each entry. One that Coder lacks is nil, and the resource waits for it: that a newcomer
// hasn't signed in yet must not delay the removal of someone who left.
func (l *List) Resolve(ctx context.Context, s *reconciler.Scope) ([]*codersdk.ReducedUser, error) {
	names, err := l.names(ctx, s)
	if err != nil {
		return nil, err
	}
	present := map[string]*codersdk.ReducedUser{}
	for _, u := range l.Present {
		present[u.ID.String()], present[strings.ToLower(u.Username)] = &u, &u
	}
	var missing []string
	users, seen := make([]*codersdk.ReducedUser, len(names)), map[uuid.UUID]bool{}
	for i, name := range names {
		if name == "" {
			continue
		}
		u := present[strings.ToLower(name)]
		if u == nil {
			if u, err = l.lookUp(ctx, s, name); err != nil {
				return nil, err
			}
		}
		switch {
		case u == nil:
			missing = append(missing, name)
		case seen[u.ID]:
			return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgTwice, l.Field, u.Username)
		default:
			users[i], seen[u.ID] = u, true
		}
	}
	if len(missing) > 0 {
		place := "Coder"
		if l.Within != uuid.Nil {
			place = "the organization"
		}
		s.Waiting = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoUsers, l.Field, place, Some(missing))
	}
	unlisted := func(u codersdk.ReducedUser) bool { return !Has(users, u.ID) }
	if l.dangling != nil && slices.ContainsFunc(l.Present, unlisted) {
		s.RemovalsHeld = l.dangling
	}
	return users, nil
}

// Spares reports, after Resolve, whether a user may be the one that a reference with no ID stands for. Such a user
// is neither removed nor granted anything.
func (l *List) Spares(username string) bool {
	isUser := func(spared string) bool { return strings.EqualFold(spared, username) }
	return l.dangling != nil || slices.ContainsFunc(l.spared, isUser)
}

// names returns the name or ID of each entry, or "" for a User that isn't in Coder yet. A reference to no User at all
// is "" too, and spares everyone, since it may stand for anyone who would else be removed.
func (l *List) names(ctx context.Context, s *reconciler.Scope) (names []string, err error) {
	var referents map[string]*v1alpha1.User
	if slices.ContainsFunc(l.Members, func(m v1alpha1.Member) bool { return m.UserRef != nil }) {
		if referents, err = s.Users(ctx); err != nil {
			return nil, err
		}
	}
	for _, m := range l.Members {
		if m.UserRef == nil {
			names = append(names, m.User)
			continue
		}
		referent := referents[m.UserRef.Name]
		if referent == nil {
			l.dangling = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoReferent, l.Field, m.UserRef.Name)
			s.Waiting = l.dangling
			names = append(names, "")
			continue
		}
		if referent.Status.AtProvider.ID == "" {
			l.spared = append(l.spared, referent.Spec.ForProvider.Username)
			s.Waiting = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgReferentPending, l.Field, m.UserRef.Name)
		}
		names = append(names, referent.Status.AtProvider.ID)
	}
	return names, nil
}

// lookUp keeps out the users that Coder would add and then not list, who would be added on every poll.
func (l *List) lookUp(ctx context.Context, s *reconciler.Scope, name string) (*codersdk.ReducedUser, error) {
	u, err := coder.Found(s.Coder.User(ctx, name))
	if u != nil && !strings.EqualFold(u.Username, name) {
		// Coder finds a deleted account by its ID, but not by its name.
		id := u.ID
		if u, err = coder.Found(s.Coder.User(ctx, u.Username)); u != nil && u.ID != id {
			u = nil
		}
	}
	switch {
	case u == nil:
		return nil, reconciler.Wrap(err, "get a user")
	case u.ID.String() == codersdk.PrebuildsSystemUserID:
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgSystemUser, l.Field, u.Username)
	case l.Within != uuid.Nil && !slices.Contains(u.OrganizationIDs, l.Within):
		return nil, nil
	}
	return &u.ReducedUser, nil
}

// Has reports whether the result of Resolve includes a user.
func Has(users []*codersdk.ReducedUser, id uuid.UUID) bool {
	return slices.ContainsFunc(users, func(u *codersdk.ReducedUser) bool { return u != nil && u.ID == id })
}
