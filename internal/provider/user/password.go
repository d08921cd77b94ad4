package user

import (
	"context"
	"crypto/rand"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// firstPassword returns the password of a new account, once it is stored, and the Secret if it is new.
func (e *external) firstPassword(ctx context.Context) (password string, fresh *reconciler.Secret, err error) {
	if ref := e.spec.PasswordSecretRef; ref != nil {
		password, err = e.Input(ctx, *ref, v1alpha1.KeyPassword)
		return password, nil, err
	}
	if e.spec.GeneratedPasswordSecretName == "" {
		return "", nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgNoPassword)
	}
	s, err := e.RetainedSecret(ctx, e.spec.GeneratedPasswordSecretName)
	if err != nil {
		return "", nil, err
	}
	if !s.Exists() {
		fresh = s
	}
	password = e.Hide(s.Value(v1alpha1.KeyPassword))
	if !e.holdsPassword(s) {
		password = e.Hide(rand.Text())
	}
	return password, fresh, e.Retain(ctx, s, e.spec.SecretOwner, map[string]string{
		v1alpha1.KeyUsername: e.spec.Username,
		v1alpha1.KeyEmail:    e.spec.Email,
		v1alpha1.KeyPassword: password,
	})
}

// holdsPassword reports whether we wrote s for this person.
func (e *external) holdsPassword(s *reconciler.Secret) bool {
	email := s.Value(v1alpha1.KeyEmail)
	return e.Wrote(s) && s.Value(v1alpha1.KeyPassword) != "" && strings.EqualFold(email, e.spec.Email)
}

// followSecret keeps the owner and username of the generated Secret current, even while Coder is
// down. It returns the Secret if it holds this person's first password, and else an empty one.
func (e *external) followSecret(ctx context.Context) (*reconciler.Secret, error) {
	if e.spec.GeneratedPasswordSecretName == "" || e.Deleting() {
		return &reconciler.Secret{}, nil
	}
	s, err := e.Secret(ctx, e.spec.GeneratedPasswordSecretName)
	if err != nil || !e.holdsPassword(s) {
		return &reconciler.Secret{}, err
	}
	if !reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate) {
		return s, nil
	}
	return s, e.Retain(ctx, s, e.spec.SecretOwner, map[string]string{v1alpha1.KeyUsername: e.spec.Username})
}
