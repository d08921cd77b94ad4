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
	token := e.Hide(source.Value(v1alpha1.KeyToken))
	return requireOwner(ctx, &session{Client: e.Coder.As(token), source: source})
}

// withPassword returns nil if the Secret has no email and password of an owner.
func (e *external) withPassword(ctx context.Context, source *reconciler.Secret) (*session, error) {
	email := source.Value(v1alpha1.KeyEmail)
	password := e.Hide(source.Value(v1alpha1.KeyPassword))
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
	token := e.Hide(res.SessionToken)
	return requireOwner(ctx, &session{Client: e.Coder.As(token), source: source, signedIn: true})
}

// requireOwner fills in a session's user, and returns the session if that is an owner. Otherwise it closes the session
// and returns nil.
func requireOwner(ctx context.Context, s *session) (*session, error) {
	if !coder.LooksLikeToken(s.SessionToken()) {
		return nil, nil
	}
	user, err := s.User(ctx, codersdk.Me)
	if err == nil && coder.HasRole(user, codersdk.RoleOwner) {
		s.user = user
		return s, nil
	}
	s.close(ctx)
	if coder.Is(err, coder.Unauthorized, coder.Forbidden, coder.NotFound) {
		return nil, nil
	}
	return nil, reconciler.Wrap(err, "check the token")
}

// signIn returns an owner's session. It tries the stored password, and then the token and the password that
// credentialsSecretRef supplies. If none works, it returns a Problem that says what is missing.
func (e *external) signIn(ctx context.Context) (*session, error) {
	passwordsDisabled := false
	tryPassword := func(source *reconciler.Secret) (*session, error) {
		owner, err := e.withPassword(ctx, source)
		if coder.Is(err, coder.PasswordsDisabled) {
			passwordsDisabled = true
			return nil, nil
		}
		return owner, err
	}

	if owner, err := tryPassword(e.secret); owner != nil || err != nil {
		return owner, err
	}
	supplied, err := e.supplied(ctx)
	if err != nil {
		return nil, err
	}
	if owner, err := e.withToken(ctx, supplied); owner != nil || err != nil {
		return owner, err
	}
	if owner, err := tryPassword(supplied); owner != nil || err != nil {
		return owner, err
	}

	hasToken := supplied.Value(v1alpha1.KeyToken) != ""
	hasPassword := supplied.Value(v1alpha1.KeyEmail) != "" && supplied.Value(v1alpha1.KeyPassword) != ""
	switch {
	case passwordsDisabled:
		return nil, reconciler.Problemf(v1alpha1.ReasonLockedOut, msgLockedOut)
	case e.spec.CredentialsSecretRef == nil:
		return nil, reconciler.Problemf(v1alpha1.ReasonOwnerExists, msgOwnerExists, e.spec.SecretName)
	case !hasToken && !hasPassword:
		return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsMissing, msgNoCredentials, supplied.Name)
	}
	return nil, reconciler.Problemf(v1alpha1.ReasonCredentialsRefused, msgRefused, supplied.Name)
}

// supplied returns the Secret that credentialsSecretRef names, or an empty one if there is none.
func (e *external) supplied(ctx context.Context) (*reconciler.Secret, error) {
	if e.spec.CredentialsSecretRef == nil {
		return &reconciler.Secret{}, nil
	}
	return e.Secret(ctx, e.spec.CredentialsSecretRef.Name)
}
