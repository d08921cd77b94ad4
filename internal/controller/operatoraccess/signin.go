package operatoraccess

import (
	"context"
	"errors"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// A session is a client that acts as an owner.
type session struct {
	*coder.Client
	user codersdk.User
	// source is the Secret that the credentials came from.
	source *reconciler.Secret
	// signedIn is true if the session was made with a password, and is ours to end.
	signedIn bool
}

func (s *session) close(ctx context.Context) {
	if s.signedIn {
		_ = s.Logout(ctx) // It expires anyway.
	}
}

// withToken returns nil if the Secret has no token that works as an owner's.
func (e *external) withToken(ctx context.Context, source *reconciler.Secret) (*session, error) {
	return e.open(ctx, &session{Client: e.Coder.As(e.Hide(source.Value(v1alpha1.KeyToken))), source: source})
}

// withPassword returns nil if the Secret has no email and password of an owner.
func (e *external) withPassword(ctx context.Context, source *reconciler.Secret) (*session, error) {
	req := codersdk.LoginWithPasswordRequest{Email: source.Value(v1alpha1.KeyEmail), Password: e.Hide(source.Value(v1alpha1.KeyPassword))}
	if req.Email == "" || req.Password == "" {
		return nil, nil
	}
	res, err := e.Coder.LoginWithPassword(ctx, req)
	if slices.Contains([]coder.Refusal{coder.Unauthorized, coder.Forbidden, coder.Invalid}, coder.RefusalOf(err)) {
		return nil, nil
	}
	if err != nil {
		return nil, reconciler.Wrap(err, "sign in")
	}
	return e.open(ctx, &session{Client: e.Coder.As(e.Hide(res.SessionToken)), source: source, signedIn: true})
}

func (e *external) open(ctx context.Context, s *session) (*session, error) {
	if !coder.Printable(s.SessionToken()) {
		return nil, nil
	}
	var err error
	s.user, err = s.User(ctx, codersdk.Me)
	if err == nil && slices.ContainsFunc(s.user.Roles, func(r codersdk.SlimRole) bool { return r.Name == codersdk.RoleOwner }) {
		return s, nil
	}
	s.close(ctx)
	if slices.Contains([]coder.Refusal{coder.Unauthorized, coder.Forbidden, coder.NotFound}, coder.RefusalOf(err)) {
		return nil, nil
	}
	return nil, reconciler.Wrap(err, "check the token")
}

// signIn tries the stored password, and then what credentialsSecretRef supplies.
func (e *external) signIn(ctx context.Context) (*session, error) {
	s, stored := e.withPassword(ctx, e.secret)
	if s != nil || (stored != nil && !coder.Is(stored, coder.PasswordsDisabled)) {
		return s, stored
	}
	supplied, err := e.supplied(ctx)
	if err != nil {
		return nil, err
	}
	if s, err = e.withToken(ctx, supplied); s != nil || err != nil {
		return s, err
	}
	if s, err = e.withPassword(ctx, supplied); s != nil || (err != nil && !coder.Is(err, coder.PasswordsDisabled)) {
		return s, err
	}

	switch {
	case errors.Join(stored, err) != nil:
		return nil, reconciler.Problemf(v1alpha1.ReasonLockedOut, "the operator has no working token, and Coder has password sign-in disabled: enable it for a moment, or supply an owner's token through credentialsSecretRef")
	case e.spec.CredentialsSecretRef == nil:
		return nil, reconciler.Problemf(v1alpha1.ReasonOwnerExists, "Coder has an owner already, and Secret %q has no credentials that work: set credentialsSecretRef to a Secret with an owner's token, or email and password", e.spec.SecretName)
	case supplied.Value(v1alpha1.KeyToken) == "" && (supplied.Value(v1alpha1.KeyEmail) == "" || supplied.Value(v1alpha1.KeyPassword) == ""):
		return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsMissing, "Coder has an owner already, and Secret %q is missing or empty: store an owner's token there, or email and password", supplied.Name)
	}
	return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsRefused, "Coder refuses the credentials in Secret %q, or they aren't an owner's: store an owner's token there, or email and password", supplied.Name)
}

// supplied returns an empty Secret if there is none.
func (e *external) supplied(ctx context.Context) (*reconciler.Secret, error) {
	if e.spec.CredentialsSecretRef == nil {
		return &reconciler.Secret{}, nil
	}
	return e.Secret(ctx, e.spec.CredentialsSecretRef.Name)
}
