package user

import (
	"cmp"
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// publish writes the connection details. The Secret generated is empty unless it has the account's first password.
func (e *external) publish(ctx context.Context, generated *reconciler.Secret) error {
	supplied := ptr.Deref(e.spec.PasswordSecretRef, v1alpha1.SecretKeyReference{})
	password := generated.Value(v1alpha1.KeyPassword)
	// A supplied password is read only while the account is new, since a later one in that Secret never reaches Coder.
	if supplied.Name != "" && e.WasCreating(e.user.Username) {
		secret, err := e.Secret(ctx, supplied.Name)
		if err != nil {
			return err
		}
		password = secret.Value(cmp.Or(supplied.Key, v1alpha1.KeyPassword))
	}

	details := func(published *reconciler.Secret) map[string]string {
		// After that, the copy in the connection Secret is all that is left of it.
		samePerson := strings.EqualFold(published.Value(v1alpha1.KeyEmail), e.user.Email)
		if password == "" && supplied.Name != "" && samePerson {
			return e.details(published.Value(v1alpha1.KeyPassword))
		}
		return e.details(password)
	}
	return e.Publish(ctx, details, supplied.Name, e.spec.GeneratedPasswordSecretName)
}

// details leaves the password out for an account that signs in without one, or that may be another person's.
func (e *external) details(password string) map[string]string {
	details := map[string]string{
		v1alpha1.KeyUsername: e.user.Username,
		v1alpha1.KeyEmail:    e.user.Email,
		v1alpha1.KeyURL:      e.Coder.URL.String(),
	}
	if e.user.LoginType == codersdk.LoginTypePassword && e.hasEmail(*e.user) {
		details[v1alpha1.KeyPassword] = e.Hide(password)
	}
	return details
}
