package user

import (
	"cmp"
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// publish writes the connection details. A supplied password is copied only while the account is new, since a later
// one in that Secret never reaches Coder.
func (e *external) publish(ctx context.Context, generated *reconciler.Secret) error {
	ref := cmp.Or(e.spec.PasswordSecretRef, &v1alpha1.SecretKeyReference{})
	password := generated.Value(v1alpha1.KeyPassword)
	if ref.Name != "" && e.WasCreating(e.user.Username) {
		supplied, err := e.Secret(ctx, ref.Name)
		if err != nil {
			return err
		}
		password = supplied.Value(cmp.Or(ref.Key, v1alpha1.KeyPassword))
	}
	return e.Publish(ctx, func(old *reconciler.Secret) map[string]string {
		details := map[string]string{
			v1alpha1.KeyUsername: e.user.Username, v1alpha1.KeyEmail: e.user.Email, v1alpha1.KeyURL: e.Coder.URL.String(),
		}
		if ref.Name != "" && strings.EqualFold(old.Value(v1alpha1.KeyEmail), e.user.Email) {
			password = cmp.Or(password, old.Value(v1alpha1.KeyPassword))
		}
		if e.user.LoginType == codersdk.LoginTypePassword && e.hasEmail(*e.user) {
			details[v1alpha1.KeyPassword] = e.Hide(password)
		}
		return details
	}, ref.Name, e.spec.GeneratedPasswordSecretName)
}
