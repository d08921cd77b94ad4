// Package user manages accounts in Coder.
//
// user.go is the external client. find.go finds the account that a resource means, and claim.go decides whether it is
// ours to manage. create.go makes an account, with a first password from password.go, and details.go publishes the
// connection details. revoke.go takes access away, by a deletion or after the resource has gone. migrate.go recognizes
// the accounts of the first release.
package user

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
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

	// user is the account that Observe found, or that Create has just made. It is nil if there is none.
	user *codersdk.User
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.User) (managed.ExternalObservation, error) {
	if !canLookUp(e.spec.Username) {
		if e.Deleting() {
			return managed.ExternalObservation{}, nil
		}
		return managed.ExternalObservation{}, reconciler.Problemf(v1alpha1.ReasonInvalid, msgBadUsername, e.spec.Username)
	}
	generated, err := e.syncGeneratedSecret(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.user, err = e.find(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if e.user == nil {
		*e.status = v1alpha1.UserObservation{}
		return managed.ExternalObservation{}, nil
	}

	// A supplied password is published only for a new account, and claim forgets that the account is new.
	if e.WasCreating(e.user.Username) {
		if err := e.publish(ctx, generated); err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	if err := e.claim(ctx, generated); err != nil {
		return managed.ExternalObservation{}, err
	}
	*e.status = e.observation(generated)

	accessDrifted := e.rolesDrifted() || e.suspensionDrifted()
	if !accessDrifted && !e.hasEmail(*e.user) && !e.OnlyObserves() {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgOtherEmail, e.user.Username, e.user.Email)
	}
	// A mere copy must not hold up a demotion or a suspension. The reconcile after that one reports its failure.
	urgentUpdate := accessDrifted && reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate)
	if err := e.publish(ctx, generated); err != nil && !urgentUpdate {
		return managed.ExternalObservation{}, err
	}
	upToDate := !accessDrifted && !e.profileDrifted()
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: upToDate}, nil
}

// canLookUp is false for a username that Coder reads as the caller or as an ID, and would answer with another account.
func canLookUp(username string) bool {
	return username != codersdk.Me && uuid.Validate(username) != nil
}

// observation returns the status for the account. The Secret generated is empty unless it has the first password.
func (e *external) observation(generated *reconciler.Secret) v1alpha1.UserObservation {
	observed := v1alpha1.UserObservation{
		ID:        e.user.ID.String(),
		Roles:     e.roles(),
		Status:    string(e.user.Status),
		LoginType: string(e.user.LoginType),
	}
	if e.user.LoginType == codersdk.LoginTypePassword {
		observed.PasswordSecretName = generated.Name
	}
	if e.OnlyObserves() {
		observed.Observed = &v1alpha1.ObservedUser{Username: e.user.Username, Email: e.user.Email, Name: e.user.Name}
	}
	return observed
}

// Update sets the roles first: Coder won't suspend an owner, and a refused rename must not delay a demotion.
func (e *external) Update(ctx context.Context, _ *v1alpha1.User) (managed.ExternalUpdate, error) {
	if err := e.updateRoles(ctx); err != nil {
		return managed.ExternalUpdate{}, err
	}
	if err := e.updateSuspension(ctx); err != nil {
		return managed.ExternalUpdate{}, err
	}
	return managed.ExternalUpdate{}, e.updateProfile(ctx)
}

func (e *external) updateRoles(ctx context.Context) error {
	if !e.rolesDrifted() {
		return nil
	}
	_, err := e.Coder.UpdateUserRoles(ctx, e.user.ID.String(), codersdk.UpdateRoles{Roles: explicit(*e.spec.Roles)})
	if coder.Is(err, coder.Invalid) {
		err = errors.Join(err, e.takeAwayOnly(ctx))
	}
	return reconciler.Wrap(err, "set the roles")
}

func (e *external) updateSuspension(ctx context.Context) error {
	if !e.suspensionDrifted() {
		return nil
	}
	status := codersdk.UserStatusActive
	if *e.spec.Suspended {
		status = codersdk.UserStatusSuspended
	}
	_, err := e.Coder.UpdateUserStatus(ctx, e.user.ID.String(), status)
	return reconciler.Wrap(err, "set the status")
}

func (e *external) updateProfile(ctx context.Context) error {
	if !e.profileDrifted() {
		return nil
	}
	_, err := e.Coder.UpdateUserProfile(ctx, e.user.ID.String(), codersdk.UpdateUserProfileRequest{
		Username:  e.spec.Username,
		Name:      cmp.Or(e.name(), e.user.Name),
		AvatarURL: e.user.AvatarURL,
	})
	return reconciler.Wrap(err, "update the profile")
}

func (e *external) name() string { return strings.TrimSpace(e.spec.Name) }

func (e *external) hasEmail(u codersdk.User) bool { return strings.EqualFold(u.Email, e.spec.Email) }

func (e *external) profileDrifted() bool {
	nameDiffers := e.name() != "" && e.name() != e.user.Name
	// For a resource that only observes, the username just serves to find the account, and the address is optional.
	if e.OnlyObserves() {
		emailDiffers := e.spec.Email != "" && !e.hasEmail(*e.user)
		return nameDiffers || emailDiffers
	}
	// With another address, the spec may mean another person, whose names this account must not get.
	if !e.hasEmail(*e.user) {
		return false
	}
	return nameDiffers || !strings.EqualFold(e.user.Username, e.spec.Username)
}

func (e *external) rolesDrifted() bool {
	return e.spec.Roles != nil && !slices.Equal(explicit(*e.spec.Roles), e.roles())
}

func (e *external) suspensionDrifted() bool {
	suspended := e.user.Status == codersdk.UserStatusSuspended
	return e.spec.Suspended != nil && *e.spec.Suspended != suspended
}

// roles returns the account's site-wide roles, in the form of explicit.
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
