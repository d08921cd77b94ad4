package operatoraccess

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// retireFormer ends the access that a lost Secret held. It comes before a new token is stored, since from then on
// the status no longer tells whose that access was.
func (e *external) retireFormer(ctx context.Context, s *session) error {
	if e.status.TokenPrefix == "" || e.status.TokenPrefix == e.prefix() {
		return nil
	}
	former, err := coder.Found(s.User(ctx, e.status.Username))
	if former == nil {
		return reconciler.Wrap(err, "get the former operator")
	}
	id := former.ID.String()
	keys, err := s.Tokens(ctx, id, codersdk.TokensFilter{})
	if err != nil {
		return reconciler.Wrap(err, "list the former operator's tokens")
	}
	// Another OperatorAccess may share the account, and a person's is never ours to close.
	inUse := former.ID == s.user.ID || former.Email != Email || e.secret.Value(v1alpha1.KeyPassword) != ""
	for _, key := range keys {
		if !strings.HasPrefix(key.TokenName, e.status.TokenPrefix) || key.ID == tokenID(s.source) {
			inUse = inUse || key.ExpiresAt.After(e.Now)
		} else if err := coder.IgnoreNotFound(s.DeleteAPIKey(ctx, id, key.ID)); err != nil {
			return reconciler.Wrap(err, "revoke the former operator's token")
		}
	}
	if inUse {
		return nil
	}
	// Coder won't suspend an owner.
	if _, err := s.UpdateUserRoles(ctx, id, codersdk.UpdateRoles{Roles: []string{}}); err != nil {
		return reconciler.Wrap(err, "take the former operator's roles")
	}
	_, err = s.UpdateUserStatus(ctx, id, codersdk.UserStatusSuspended)
	return reconciler.Wrap(err, "suspend the former operator")
}
