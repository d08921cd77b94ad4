// Package user manages accounts in Coder.
package user

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// Kind is the behaviour of User.
var Kind = reconciler.Kind{
	Name: v1alpha1.KindUser,
	External: func(p *reconciler.Pass) reconciler.External {
		cr := p.Resource.(*v1alpha1.User)
		return &external{Pass: p, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
	},
	Inputs: func(mg reconciler.Managed) reconciler.Inputs {
		spec := mg.(*v1alpha1.User).Spec.ForProvider
		if ref := spec.PasswordSecretRef; ref != nil {
			return reconciler.Inputs{Secrets: []string{ref.Name}}
		}
		return reconciler.Inputs{Secrets: []string{spec.GeneratedPasswordSecretName}}
	},
}

type external struct {
	*reconciler.Pass
	spec   v1alpha1.UserParameters
	status *v1alpha1.UserObservation

	user *codersdk.User
}

func (e *external) Observe(ctx context.Context) (reconciler.Observation, error) {
	// Coder reads these as an ID and as the caller, and would answer with another account.
	if e.spec.Username == codersdk.Me || uuid.Validate(e.spec.Username) == nil {
		if e.Deleting() {
			return reconciler.Observation{}, nil
		}
		return reconciler.Observation{}, reconciler.Problemf(v1alpha1.ReasonInvalid, "Coder can't look up the username %q: choose another", e.spec.Username)
	}
	generated, err := e.followSecret(ctx)
	if err != nil {
		return reconciler.Observation{}, err
	}
	if e.user, err = e.find(ctx); err != nil {
		return reconciler.Observation{}, err
	}
	if e.user == nil {
		*e.status = v1alpha1.UserObservation{}
		return reconciler.Observation{}, nil
	}
	*e.status = v1alpha1.UserObservation{ID: e.user.ID.String(), Status: string(e.user.Status), LoginType: string(e.user.LoginType), Roles: e.roles()}
	if e.user.LoginType == codersdk.LoginTypePassword {
		e.status.PasswordSecretName = generated
	}
	o := reconciler.Observation{Exists: true, Drifted: e.profileDrifted() || e.rolesDrifted() || e.suspensionDrifted()}
	if !o.Drifted && !e.hasEmail(e.user) {
		o.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, "the account %q has the address %s, which Coder can't change: set email to that. Its roles and suspension are still managed", e.user.Username, e.user.Email)
	}
	return o, nil
}

// find returns the account with both the username and the address, or else the one that we knew.
func (e *external) find(ctx context.Context) (*codersdk.User, error) {
	named, err := e.named(ctx)
	if err != nil || (named != nil && (e.hasEmail(named) || named.ID.String() == e.status.ID)) {
		return named, err
	}
	known, err := e.known(ctx)
	if err != nil || known != nil || named == nil {
		return known, err
	}
	*e.status = v1alpha1.UserObservation{}
	return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, "Coder's user %q has another email address, and is left alone: give that address, or choose another username", e.spec.Username)
}

// known returns the account with the recorded ID, whatever its names are now, or nil.
//
// Only the whole list proves it gone. A lookup still finds a deleted account, and calls one missing
// that Coder failed to read or that the token may not see.
func (e *external) known(ctx context.Context) (*codersdk.User, error) {
	if e.status.ID == "" {
		return nil, nil
	}
	me, err := e.Coder.User(ctx, codersdk.Me)
	if err != nil {
		return nil, reconciler.Wrap(err, "check the token")
	}
	if !slices.ContainsFunc(me.Roles, func(r codersdk.SlimRole) bool {
		return r.Name == codersdk.RoleOwner || r.Name == codersdk.RoleUserAdmin
	}) {
		return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsRefused, "the token of %q may not manage users: store an owner's", me.Username)
	}
	return e.search(ctx, "", func(u codersdk.User) bool { return u.ID.String() == e.status.ID })
}

// named returns nil if no account has the username.
func (e *external) named(ctx context.Context) (*codersdk.User, error) {
	u, err := e.Coder.User(ctx, e.spec.Username)
	switch {
	case coder.Is(err, coder.NotFound):
		return nil, nil
	case err != nil:
		return nil, reconciler.Wrap(err, "get the user")
	}
	return &u, nil
}

// search returns the first account that a query finds and that matches, or nil.
func (e *external) search(ctx context.Context, query string, match func(codersdk.User) bool) (*codersdk.User, error) {
	found, err := e.Coder.Users(ctx, codersdk.UsersRequest{SearchQuery: query})
	if i := slices.IndexFunc(found.Users, match); i >= 0 {
		return &found.Users[i], nil
	}
	return nil, reconciler.Wrap(err, "search for the user")
}

func (e *external) Create(ctx context.Context) (managed.ConnectionDetails, error) {
	// A retry looks first. Writing and deleting the Secret each time would wake this resource without end.
	if !meta.GetExternalCreateFailed(e.Resource).IsZero() {
		u, err := e.search(ctx, `search:"`+e.spec.Email+`"`, func(u codersdk.User) bool { return e.hasEmail(&u) })
		if u != nil || err != nil {
			return nil, cmp.Or(err, e.taken())
		}
	}
	req := codersdk.CreateUserRequestWithOrgs{
		Username:        e.spec.Username,
		Email:           e.spec.Email,
		Name:            e.name(),
		UserLoginType:   codersdk.LoginType(cmp.Or(e.spec.LoginType, v1alpha1.LoginPassword)),
		OrganizationIDs: []uuid.UUID{uuid.Nil}, // The default organization.
	}
	if e.spec.Suspended != nil && *e.spec.Suspended {
		req.UserStatus = new(codersdk.UserStatusSuspended)
	}
	var (
		fresh *reconciler.Secret
		err   error
	)
	if req.UserLoginType == codersdk.LoginTypePassword {
		if req.Password, fresh, err = e.firstPassword(ctx); err != nil {
			return nil, err
		}
	}
	u, err := e.Coder.CreateUserWithOrgs(ctx, req)
	if err != nil {
		return nil, e.refused(ctx, err, fresh)
	}
	e.user = &u
	return e.Update(ctx)
}

func (e *external) refused(ctx context.Context, err error, fresh *reconciler.Secret) error {
	if !coder.Is(err, coder.Conflict) {
		return reconciler.Wrap(err, "create the user")
	}
	// The account is someone else's work, so the Secret must not claim to hold its password.
	if fresh != nil {
		if err := e.Kube.Delete(ctx, &fresh.Secret); err != nil {
			return reconciler.Wrap(err, "delete the unused password")
		}
	}
	return e.taken()
}

func (e *external) taken() error {
	return reconciler.Problemf(v1alpha1.ReasonNameTaken, "another account in Coder has the address %s or the username %q, and is left alone: give both as that account has them, or choose others", e.spec.Email, e.spec.Username)
}

// Update sets the roles first: Coder won't suspend an owner, and a refused rename must not keep one.
func (e *external) Update(ctx context.Context) (managed.ConnectionDetails, error) {
	id := e.user.ID.String()
	if e.rolesDrifted() {
		if _, err := e.Coder.UpdateUserRoles(ctx, id, codersdk.UpdateRoles{Roles: explicit(*e.spec.Roles)}); err != nil {
			return nil, reconciler.Wrap(err, "set the roles")
		}
	}
	if e.suspensionDrifted() {
		status := codersdk.UserStatusActive
		if *e.spec.Suspended {
			status = codersdk.UserStatusSuspended
		}
		if _, err := e.Coder.UpdateUserStatus(ctx, id, status); err != nil {
			return nil, reconciler.Wrap(err, "set the status")
		}
	}
	if !e.profileDrifted() {
		return nil, nil
	}
	_, err := e.Coder.UpdateUserProfile(ctx, id, codersdk.UpdateUserProfileRequest{Username: e.spec.Username, Name: cmp.Or(e.name(), e.user.Name)})
	return nil, reconciler.Wrap(err, "update the profile")
}

func (e *external) Delete(ctx context.Context) error {
	return reconciler.Wrap(e.Coder.DeleteUser(ctx, e.user.ID), "delete the user")
}

func (e *external) name() string { return strings.TrimSpace(e.spec.Name) }

func (e *external) hasEmail(u *codersdk.User) bool { return strings.EqualFold(u.Email, e.spec.Email) }

func (e *external) profileDrifted() bool {
	// With another address, the spec may mean another person, whose names this account must not get.
	if !e.hasEmail(e.user) {
		return false
	}
	return !strings.EqualFold(e.user.Username, e.spec.Username) || (e.name() != "" && e.name() != e.user.Name)
}

func (e *external) rolesDrifted() bool {
	return e.spec.Roles != nil && !slices.Equal(explicit(*e.spec.Roles), e.roles())
}

func (e *external) suspensionDrifted() bool {
	return e.spec.Suspended != nil && *e.spec.Suspended != (e.user.Status == codersdk.UserStatusSuspended)
}

func (e *external) roles() []string {
	var names []string
	for _, r := range e.user.Roles {
		names = append(names, r.Name)
	}
	return explicit(names)
}

// explicit sorts roles, and leaves out member, which everyone has.
func explicit(roles []string) []string {
	out := slices.DeleteFunc(append([]string{}, roles...), func(r string) bool { return r == codersdk.RoleMember })
	slices.Sort(out)
	return slices.Compact(out)
}
