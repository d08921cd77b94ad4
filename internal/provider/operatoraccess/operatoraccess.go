// Package operatoraccess sets a fresh Coder up, and keeps an owner's token in a Secret.
package operatoraccess

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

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

	secret  *reconciler.Secret
	session *session // nil unless the stored token works
	tokens  tokens
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.OperatorAccess) (o managed.ExternalObservation, err error) {
	read := e.RetainedSecret
	if e.OnlyObserves() {
		read = e.Secret // Anyone's will do, since it isn't written.
	}
	if e.secret, err = read(ctx, e.spec.SecretName); err != nil {
		return o, err
	}
	// The Secret's lifetime must follow the spec even while Coder is down.
	if e.secret.Exists() && reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate) {
		if err := e.store(ctx, nil); err != nil {
			return o, err
		}
	}

	if e.session, err = e.withToken(ctx, e.secret); err != nil {
		return o, err
	}
	if e.session == nil {
		e.status.TokenExpiresAt = nil
		if e.OnlyObserves() {
			return o, reconciler.Problemf(v1alpha1.ReasonCredentialsRefused, msgNoToken, e.spec.SecretName)
		}
		o.ResourceExists, err = e.Coder.HasFirstUser(ctx)
		return o, reconciler.Wrap(err, "ask whether Coder is set up")
	}

	if e.tokens, err = e.listTokens(ctx); err != nil {
		return o, err
	}
	build, err := e.session.BuildInfo(ctx)
	if err != nil {
		return o, reconciler.Wrap(err, "read Coder's version")
	}
	features, licenseErrors, err := e.session.Features(ctx)
	if err != nil {
		return o, err
	}
	wait, err := e.awaitIdle(ctx)
	if err != nil {
		return o, err
	}
	*e.status = v1alpha1.OperatorAccessObservation{
		Username: e.session.user.Username, TokenExpiresAt: e.tokens.expiresAt, TokenPrefix: e.prefix(),
		Version: build.Version, Features: features, LicenseErrors: licenseErrors, AwaitIdle: wait,
	}
	// The prefix is the right to revoke, which looking at someone else's Secret doesn't give.
	if !e.Wrote(e.secret) {
		e.status.TokenPrefix = ""
	}
	e.MaintenanceDue, e.RequeueAt = e.renewalDue() || len(e.tokens.stale) > 0, e.tokens.renewAt
	if wait != nil && !wait.Done {
		e.RequeueAt = e.Now.Add(idlePoll)
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, e.publish(ctx)
}

// publish copies a token that has been seen to work, and so comes before the revocation of the one that it replaces.
func (e *external) publish(ctx context.Context) error {
	supplied := cmp.Or(e.spec.CredentialsSecretRef, &v1alpha1.Reference{})
	return e.Publish(ctx, func(*reconciler.Secret) map[string]string {
		return map[string]string{
			v1alpha1.KeyToken: e.session.SessionToken(), v1alpha1.KeyURL: e.Coder.URL.String(),
			v1alpha1.KeyUsername: e.session.user.Username,
		}
	}, e.spec.SecretName, supplied.Name)
}

// Create makes the first user, with the stored password if there is one.
func (e *external) Create(ctx context.Context, _ *v1alpha1.OperatorAccess) (c managed.ExternalCreation, err error) {
	first := codersdk.CreateFirstUserRequest{Username: Username, Email: Email, Name: "coderplane operator"}
	if stored := e.secret.Value(v1alpha1.KeyPassword); stored == "" {
		first.Password = e.Hide(rand.Text())
	} else {
		first.Password = e.Hide(stored)
		first.Username = cmp.Or(e.secret.Value(v1alpha1.KeyUsername), Username)
		first.Email = cmp.Or(e.secret.Value(v1alpha1.KeyEmail), Email)
	}
	if err := e.store(ctx, identity(first.Username, first.Email, first.Password)); err != nil {
		return c, err
	}
	// After a conflict someone else was first, and signing in shows whether we may.
	if _, err := e.Coder.CreateFirstUser(ctx, first); err != nil && !coder.Is(err, coder.Conflict) {
		return c, reconciler.Wrap(err, "create the first user")
	}
	return c, e.signInAndMint(ctx)
}

// Update stores a new token or revokes old ones, never both: a token goes only after a later reconcile has read its
// successor back and seen it work.
func (e *external) Update(ctx context.Context, _ *v1alpha1.OperatorAccess) (u managed.ExternalUpdate, err error) {
	switch {
	case e.session == nil:
		return u, e.signInAndMint(ctx)
	case e.renewalDue():
		return u, e.mint(ctx, e.session)
	}
	return u, e.revoke(ctx)
}

func (e *external) Delete(context.Context, *v1alpha1.OperatorAccess) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, errors.New("cannot delete the operator: its user and Secret belong to the data")
}

func (e *external) signInAndMint(ctx context.Context) error {
	s, err := e.signIn(ctx)
	if err != nil {
		return err
	}
	defer s.close(ctx)
	if err := e.retireFormer(ctx, s); err != nil {
		return err
	}
	return e.mint(ctx, s)
}

func (e *external) store(ctx context.Context, values map[string]string) error {
	return e.Retain(ctx, e.secret, e.spec.SecretOwner, values)
}

func identity(username, email, password string) map[string]string {
	return map[string]string{v1alpha1.KeyUsername: username, v1alpha1.KeyEmail: email, v1alpha1.KeyPassword: password}
}
