package operatoraccess

import (
	"context"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A session is a client that acts as an owner.
type session struct {
	*coder.Client
	user     codersdk.User
	source   *reconciler.Secret // Where the credentials came from.
	signedIn bool               // The session was made with a password, and is ours to end.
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
	email, password := source.Value(v1alpha1.KeyEmail), e.Hide(source.Value(v1alpha1.KeyPassword))
	if email == "" || password == "" {
		return nil, nil
	}
	res, err := e.Coder.LoginWithPassword(ctx, codersdk.LoginWithPasswordRequest{Email: email, Password: password})
	if coder.Is(err, coder.Unauthorized, coder.Forbidden, coder.Invalid) {
		return nil, nil
	}
	if err != nil {
		return nil, reconciler.Wrap(err, "sign in")
	}
	return e.open(ctx, &session{Client: e.Coder.As(e.Hide(res.SessionToken)), source: source, signedIn: true})
}

func (e *external) open(ctx context.Context, s *session) (_ *session, err error) {
	if !coder.LooksLikeToken(s.SessionToken()) {
		return nil, nil
	}
	if s.user, err = s.User(ctx, codersdk.Me); err == nil && coder.HasRole(s.user, codersdk.RoleOwner) {
		return s, nil
	}
	s.close(ctx)
	if coder.Is(err, coder.Unauthorized, coder.Forbidden, coder.NotFound) {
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

	has := func(key string) bool { return supplied.Value(key) != "" }
	switch {
	case stored != nil || err != nil:
		return nil, reconciler.Problemf(v1alpha1.ReasonLockedOut, msgLockedOut)
	case e.spec.CredentialsSecretRef == nil:
		return nil, reconciler.Problemf(v1alpha1.ReasonOwnerExists, msgOwnerExists, e.spec.SecretName)
	case !has(v1alpha1.KeyToken) && (!has(v1alpha1.KeyEmail) || !has(v1alpha1.KeyPassword)):
		return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsMissing, msgNoCredentials, supplied.Name)
	}
	return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsRefused, msgRefused, supplied.Name)
}

// supplied returns an empty Secret if there is none.
func (e *external) supplied(ctx context.Context) (*reconciler.Secret, error) {
	if e.spec.CredentialsSecretRef == nil {
		return &reconciler.Secret{}, nil
	}
	return e.Secret(ctx, e.spec.CredentialsSecretRef.Name)
}
