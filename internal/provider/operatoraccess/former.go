package operatoraccess

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// retireFormer ends the access that a lost Secret held. The status still has that Secret's user and the prefix of its
// tokens. So this must come before a new token is stored, after which the status is overwritten.
func (e *external) retireFormer(ctx context.Context, owner *session) error {
	secretWasLost := e.status.TokenPrefix != "" && e.status.TokenPrefix != e.prefix()
	if !secretWasLost {
		return nil
	}
	former, err := coder.Found(owner.User(ctx, e.status.Username))
	if former == nil {
		return reconciler.Wrap(err, "get the former operator")
	}
	hasOtherTokens, err := e.revokeFormerTokens(ctx, owner, former.ID.String())
	if err != nil {
		return err
	}

	// A person's account is never ours to close, and another OperatorAccess may share the operator's.
	isPerson := former.Email != Email
	stillOurs := former.ID == owner.user.ID || e.secret.Value(v1alpha1.KeyPassword) != ""
	if isPerson || stillOurs || hasOtherTokens {
		return nil
	}
	// Coder won't suspend an owner.
	if _, err := owner.UpdateUserRoles(ctx, former.ID.String(), codersdk.UpdateRoles{Roles: []string{}}); err != nil {
		return reconciler.Wrap(err, "take the former operator's roles")
	}
	_, err = owner.UpdateUserStatus(ctx, former.ID.String(), codersdk.UserStatusSuspended)
	return reconciler.Wrap(err, "suspend the former operator")
}

// revokeFormerTokens revokes the tokens that were made for the lost Secret, except one that the session itself uses.
// It reports whether the user has others that still work.
func (e *external) revokeFormerTokens(ctx context.Context, owner *session, user string) (bool, error) {
	keys, err := owner.Tokens(ctx, user, codersdk.TokensFilter{})
	if err != nil {
		return false, reconciler.Wrap(err, "list the former operator's tokens")
	}
	hasOthers := false
	for _, key := range keys {
		lost := strings.HasPrefix(key.TokenName, e.status.TokenPrefix) && key.ID != tokenID(owner.source)
		if !lost {
			hasOthers = hasOthers || key.ExpiresAt.After(e.Now)
			continue
		}
		if err := coder.IgnoreNotFound(owner.DeleteAPIKey(ctx, user, key.ID)); err != nil {
			return false, reconciler.Wrap(err, "revoke the former operator's token")
		}
	}
	return hasOthers, nil
}
