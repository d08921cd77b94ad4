package user

import (
	"context"
	"crypto/rand"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// firstPassword returns the password for a new account. A generated one is stored before it is returned. If that made
// a new Secret, it is returned too.
func (e *external) firstPassword(ctx context.Context) (password string, newSecret *reconciler.Secret, err error) {
	if ref := e.spec.PasswordSecretRef; ref != nil {
		password, err = e.Input(ctx, *ref, v1alpha1.KeyPassword)
		return password, nil, err
	}
	if e.spec.GeneratedPasswordSecretName == "" {
		return "", nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgNoPassword)
	}
	secret, err := e.RetainedSecret(ctx, e.spec.GeneratedPasswordSecretName)
	if err != nil {
		return "", nil, err
	}
	if !secret.Exists() {
		newSecret = secret
	}
	password = e.Hide(secret.Value(v1alpha1.KeyPassword))
	if !e.holdsPassword(secret) {
		password = e.Hide(rand.Text())
	}
	return password, newSecret, e.Retain(ctx, secret, e.spec.SecretOwner, map[string]string{
		v1alpha1.KeyUsername: e.spec.Username,
		v1alpha1.KeyEmail:    e.spec.Email,
		v1alpha1.KeyPassword: password,
	})
}

// holdsPassword reports whether a Secret has a password that we generated for this person.
func (e *external) holdsPassword(secret *reconciler.Secret) bool {
	email := secret.Value(v1alpha1.KeyEmail)
	return e.Wrote(secret) && secret.Value(v1alpha1.KeyPassword) != "" && strings.EqualFold(email, e.spec.Email)
}

// syncGeneratedSecret keeps the owner and username of the generated Secret current, even while Coder is down. It
// returns the Secret if it holds this person's first password, and otherwise an empty one.
func (e *external) syncGeneratedSecret(ctx context.Context) (*reconciler.Secret, error) {
	if e.spec.GeneratedPasswordSecretName == "" || e.Deleting() {
		return &reconciler.Secret{}, nil
	}
	secret, err := e.Secret(ctx, e.spec.GeneratedPasswordSecretName)
	if err != nil || !e.holdsPassword(secret) {
		return &reconciler.Secret{}, err
	}
	if !reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate) {
		return secret, nil
	}
	return secret, e.Retain(ctx, secret, e.spec.SecretOwner, map[string]string{v1alpha1.KeyUsername: e.spec.Username})
}
