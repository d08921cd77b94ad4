// Package user manages accounts in Coder.
package user

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of User.
var Kind = reconciler.Kind{
	Name:      v1alpha1.KindUser,
	Connector: reconciler.WithConnector(connect),
	Publishes: true,
	Revokes:   true,
	Restricts: restricts,
}

func connect(s *reconciler.Scope, cr *v1alpha1.User) managed.TypedExternalClient[*v1alpha1.User] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.UserParameters
	status *v1alpha1.UserObservation

	user *codersdk.User
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.User) (o managed.ExternalObservation, err error) {
	// Coder reads these as an ID and as the caller, and would answer with another account.
	if e.spec.Username == codersdk.Me || uuid.Validate(e.spec.Username) == nil {
		if e.Deleting() {
			return o, nil
		}
		return o, reconciler.Problemf(v1alpha1.ReasonInvalid, msgBadUsername, e.spec.Username)
	}
	generated, err := e.followSecret(ctx)
	if err != nil {
		return o, err
	}
	find := e.find
	if e.OnlyObserves() {
		find = e.look
	}
	if e.user, err = find(ctx); err != nil {
		return o, err
	}
	if e.user == nil {
		*e.status = v1alpha1.UserObservation{}
		return o, nil
	}
	// The claim forgets that the account is new, and so that it has the supplied password.
	if e.WasCreating(e.user.Username) {
		if err := e.publish(ctx, generated); err != nil {
			return o, err
		}
	}
	if err := e.claim(ctx, generated); err != nil {
		return o, err
	}
	*e.status = v1alpha1.UserObservation{ID: e.user.ID.String(), Roles: e.roles()}
	e.status.Status, e.status.LoginType = string(e.user.Status), string(e.user.LoginType)
	if e.user.LoginType == codersdk.LoginTypePassword {
		e.status.PasswordSecretName = generated.Name
	}
	o = managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: e.compare()}
	err = e.publish(ctx, generated)
	// A mere copy must not hold up a demotion or a suspension. The reconcile after that one reports its failure.
	mayUpdate := reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate)
	if mayUpdate && (e.rolesDrifted() || e.suspensionDrifted()) {
		return o, nil
	}
	return o, err
}

// compare reports whether the account is as the spec describes it.
func (e *external) compare() bool {
	same := !e.rolesDrifted() && !e.suspensionDrifted()
	if e.OnlyObserves() {
		e.status.Observed = &v1alpha1.ObservedUser{Username: e.user.Username, Email: e.user.Email, Name: e.user.Name}
		return same && cmp.Or(e.name(), e.user.Name) == e.user.Name && (e.spec.Email == "" || e.hasEmail(*e.user))
	}
	if same && !e.hasEmail(*e.user) {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgOtherEmail, e.user.Username, e.user.Email)
	}
	return same && !e.profileDrifted()
}

func (e *external) Create(ctx context.Context, cr *v1alpha1.User) (c managed.ExternalCreation, err error) {
	// A retry looks first. Writing and deleting the Secret each time would trigger reconciles without end.
	if !meta.GetExternalCreateFailed(e.Resource).IsZero() {
		u, err := e.search(ctx, `search:"`+e.spec.Email+`"`, e.hasEmail)
		if u != nil || err != nil {
			return c, cmp.Or(err, e.taken())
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
	var fresh *reconciler.Secret
	if req.UserLoginType == codersdk.LoginTypePassword {
		if req.Password, fresh, err = e.firstPassword(ctx); err != nil {
			return c, err
		}
	}
	err = e.CreateNamed(ctx, e.spec.Username, func() error {
		u, err := e.Coder.CreateUserWithOrgs(ctx, req)
		e.user = &u
		return err
	})
	if err != nil {
		return c, e.refused(ctx, err, fresh)
	}
	_, err = e.Update(ctx, cr)
	return c, err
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
	return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgConflict, e.spec.Email, e.spec.Username)
}

// Update sets the roles first: Coder won't suspend an owner, and a refused rename must not keep one.
func (e *external) Update(ctx context.Context, _ *v1alpha1.User) (u managed.ExternalUpdate, err error) {
	id := e.user.ID.String()
	if e.rolesDrifted() {
		roles := codersdk.UpdateRoles{Roles: explicit(*e.spec.Roles)}
		_, err := e.Coder.UpdateUserRoles(ctx, id, roles)
		if coder.Is(err, coder.Invalid) {
			err = errors.Join(err, e.takeAwayOnly(ctx))
		}
		if err != nil {
			return u, reconciler.Wrap(err, "set the roles")
		}
	}
	if e.suspensionDrifted() {
		status := codersdk.UserStatusActive
		if *e.spec.Suspended {
			status = codersdk.UserStatusSuspended
		}
		if _, err := e.Coder.UpdateUserStatus(ctx, id, status); err != nil {
			return u, reconciler.Wrap(err, "set the status")
		}
	}
	if !e.profileDrifted() {
		return u, nil
	}
	profile := codersdk.UpdateUserProfileRequest{
		Username: e.spec.Username, Name: cmp.Or(e.name(), e.user.Name), AvatarURL: e.user.AvatarURL,
	}
	_, err = e.Coder.UpdateUserProfile(ctx, id, profile)
	return u, reconciler.Wrap(err, "update the profile")
}

func (e *external) name() string { return strings.TrimSpace(e.spec.Name) }

func (e *external) hasEmail(u codersdk.User) bool { return strings.EqualFold(u.Email, e.spec.Email) }

func (e *external) profileDrifted() bool {
	// With another address, the spec may mean another person, whose names this account must not get.
	if !e.hasEmail(*e.user) {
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
