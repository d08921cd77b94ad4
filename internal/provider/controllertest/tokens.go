package controllertest

import (
	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// Token returns one for that user, which writes ConnectionSecret.
func Token(user string) *v1alpha1.Token {
	return &v1alpha1.Token{ObjectMeta: Meta("ci"), Spec: v1alpha1.TokenSpec{
		ManagedResourceSpec: connected(),
		ForProvider:         v1alpha1.TokenParameters{User: user},
	}}
}

// StoredToken returns the token that a Token has put in ConnectionSecret.
func (e *Env) StoredToken() string {
	e.Helper()
	return e.Stored(ConnectionSecret, v1alpha1.KeyCoderSessionToken)
}

// Accepts reports whether Coder takes a token. One with narrow scopes is let in, and then finds no user.
func (e *Env) Accepts(token string) bool {
	e.Helper()
	_, err := e.Admin.As(token).User(e.Context(), codersdk.Me)
	if coder.Is(err, coder.Unauthorized) {
		return false
	}
	e.Must(coder.IgnoreNotFound(err))
	return true
}
