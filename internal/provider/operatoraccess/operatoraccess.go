// Package operatoraccess sets a fresh Coder up, and keeps an owner's token in a Secret.
//
// The resource exists once Coder has a first user, and is up to date while the Secret has an owner's token that works.
// operatoraccess.go is the external client. signin.go finds credentials with which to act as an owner, and token.go
// makes, renews and revokes tokens. former.go ends the access that a lost Secret held. idle.go tells the function when
// the server's provisioners are idle, and workspaces.go whether Coder's workspaces match the cluster.
package operatoraccess

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The first user. No mail reaches the address, so nobody can reset its password.
const (
	Username = "coderplane-operator"
	Email    = Username + "@coderplane.invalid"
)

// Kind is the controller of OperatorAccess.
var Kind = reconciler.Kind{
	Name:       v1alpha1.KindOperatorAccess,
	Connector:  reconciler.WithConnector(connect),
	Bootstraps: true,
	Publishes:  true,
}

func connect(s *reconciler.Scope, cr *v1alpha1.OperatorAccess) managed.TypedExternalClient[*v1alpha1.OperatorAccess] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.OperatorAccessParameters
	status *v1alpha1.OperatorAccessObservation

	// Observe sets these for the call that follows it.
	secret  *reconciler.Secret // The one that secretName names. Each write through store updates it.
	session *session           // Nil unless the stored token works.
	tokens  tokens             // Zero unless the stored token works.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.OperatorAccess) (managed.ExternalObservation, error) {
	var err error
	e.secret, err = e.readSecret(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	// The Secret's owner must follow the spec even while Coder is down.
	if e.secret.Exists() && reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate) {
		if err := e.store(ctx, nil); err != nil {
			return managed.ExternalObservation{}, err
		}
	}

	e.session, err = e.withToken(ctx, e.secret)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if e.session == nil {
		return e.observeWithoutToken(ctx)
	}
	e.Hold(e.prefix())
	e.tokens, err = e.listTokens(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	observed, err := e.observation(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	*e.status = observed
	e.compareWorkspaces(ctx)

	e.MaintenanceDue = e.renewalDue() || len(e.tokens.stale) > 0
	e.RequeueAt = e.tokens.renewAt
	if observed.AwaitIdle != nil && !observed.AwaitIdle.Done {
		e.RequeueAt = e.Now.Add(idlePoll)
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, e.publish(ctx)
}

func (e *external) readSecret(ctx context.Context) (*reconciler.Secret, error) {
	// Anyone's Secret will do for a resource that never writes it.
	if e.OnlyObserves() {
		return e.Secret(ctx, e.spec.SecretName)
	}
	return e.RetainedSecret(ctx, e.spec.SecretName)
}

// observeWithoutToken leads to Create if Coder has no user yet, and otherwise to Update, which signs in.
func (e *external) observeWithoutToken(ctx context.Context) (managed.ExternalObservation, error) {
	e.status.TokenExpiresAt = nil
	if e.OnlyObserves() {
		problem := reconciler.Problemf(v1alpha1.ReasonCredentialsRefused, msgNoToken, e.spec.SecretName)
		return managed.ExternalObservation{}, problem
	}
	isSetUp, err := e.Coder.HasFirstUser(ctx)
	return managed.ExternalObservation{ResourceExists: isSetUp}, reconciler.Wrap(err, "ask whether Coder is set up")
}

// observation asks Coder for what the status shows. It needs a session.
func (e *external) observation(ctx context.Context) (v1alpha1.OperatorAccessObservation, error) {
	build, err := e.session.BuildInfo(ctx)
	if err != nil {
		return v1alpha1.OperatorAccessObservation{}, reconciler.Wrap(err, "read Coder's version")
	}
	features, licenseErrors, err := e.session.Features(ctx)
	if err != nil {
		return v1alpha1.OperatorAccessObservation{}, err
	}
	wait, err := e.awaitIdle(ctx)
	if err != nil {
		return v1alpha1.OperatorAccessObservation{}, err
	}
	observed := v1alpha1.OperatorAccessObservation{
		Username:       e.session.user.Username,
		TokenExpiresAt: e.tokens.expiresAt,
		Version:        build.Version,
		Features:       features,
		LicenseErrors:  licenseErrors,
		AwaitIdle:      wait,
	}
	// Tokens with the prefix in the status may be revoked later, which is not our right if the Secret is someone else's.
	if e.Wrote(e.secret) {
		observed.TokenPrefix = e.prefix()
	}
	return observed, nil
}

// publish copies the token to the connection Secret. It runs in Observe, so the copy is of a token that has been seen
// to work, and is made before Update revokes the token that it replaces.
func (e *external) publish(ctx context.Context) error {
	details := func(*reconciler.Secret) map[string]string {
		return map[string]string{
			v1alpha1.KeyToken:    e.session.SessionToken(),
			v1alpha1.KeyURL:      e.Coder.URL.String(),
			v1alpha1.KeyUsername: e.session.user.Username,
		}
	}
	supplied := ptr.Deref(e.spec.CredentialsSecretRef, v1alpha1.Reference{})
	return e.Publish(ctx, details, e.spec.SecretName, supplied.Name)
}

// Create makes the first user, with the stored password if there is one.
func (e *external) Create(ctx context.Context, _ *v1alpha1.OperatorAccess) (managed.ExternalCreation, error) {
	first := codersdk.CreateFirstUserRequest{Username: Username, Email: Email, Name: "coderplane operator"}
	if stored := e.secret.Value(v1alpha1.KeyPassword); stored == "" {
		first.Password = e.Hide(rand.Text())
	} else {
		first.Password = e.Hide(stored)
		first.Username = cmp.Or(e.secret.Value(v1alpha1.KeyUsername), Username)
		first.Email = cmp.Or(e.secret.Value(v1alpha1.KeyEmail), Email)
	}
	if err := e.store(ctx, identity(first.Username, first.Email, first.Password)); err != nil {
		return managed.ExternalCreation{}, err
	}
	// After a conflict someone else was first, and signing in shows whether we may.
	if _, err := e.Coder.CreateFirstUser(ctx, first); err != nil && !coder.Is(err, coder.Conflict) {
		return managed.ExternalCreation{}, reconciler.Wrap(err, "create the first user")
	}
	return managed.ExternalCreation{}, e.signInForToken(ctx)
}

// Update stores a new token or revokes old ones, never both: a token goes only after a later reconcile has read its
// successor back and seen it work.
func (e *external) Update(ctx context.Context, _ *v1alpha1.OperatorAccess) (managed.ExternalUpdate, error) {
	switch {
	case e.session == nil:
		return managed.ExternalUpdate{}, e.signInForToken(ctx)
	case e.renewalDue():
		return managed.ExternalUpdate{}, e.createToken(ctx, e.session)
	}
	return managed.ExternalUpdate{}, e.revokeStale(ctx)
}

// Delete is never called, since a kind that bootstraps deletes nothing.
func (e *external) Delete(context.Context, *v1alpha1.OperatorAccess) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, errors.New("cannot delete the operator: its user and Secret belong to the data")
}

// signInForToken gets a new token where the stored one doesn't work.
func (e *external) signInForToken(ctx context.Context) error {
	owner, err := e.signIn(ctx)
	if err != nil {
		return err
	}
	defer owner.close(ctx)
	if err := e.retireFormer(ctx, owner); err != nil {
		return err
	}
	return e.createToken(ctx, owner)
}

// store writes values to the Secret, and gives it the spec's owner.
func (e *external) store(ctx context.Context, values map[string]string) error {
	return e.Retain(ctx, e.secret, e.spec.SecretOwner, values)
}

// identity returns the keys of the Secret that say who the operator is.
func identity(username, email, password string) map[string]string {
	return map[string]string{v1alpha1.KeyUsername: username, v1alpha1.KeyEmail: email, v1alpha1.KeyPassword: password}
}
