package operatoraccess

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// maxAge is when a token is replaced at the latest. It lives for as long as Coder allows all the same: nothing can
// replace it while Coder is suspended, and with password sign-in off it is the only way in.
const maxAge = 84 * time.Hour

// tokens is what Coder knows of the operator's tokens.
type tokens struct {
	// Both are zero if the stored token isn't an API token, but a session's.
	renewAt   time.Time
	expiresAt *metav1.Time
	stale     []string // The IDs of tokens that we made and no longer hold.
}

func (e *external) renewalDue() bool { return !e.Now.Before(e.tokens.renewAt) }

// prefix starts the name of each token made for this Secret.
func (e *external) prefix() string { return reconciler.TokenPrefix(e.secret.UID) }

// tokenID returns the ID of the token in a Secret. A token is its ID and its secret part, with a hyphen between.
func tokenID(s *reconciler.Secret) string {
	id, _, _ := strings.Cut(s.Value(v1alpha1.KeyToken), "-")
	return id
}

// listTokens finds the stored token among the operator's, and those that we made before it.
func (e *external) listTokens(ctx context.Context) (tokens, error) {
	keys, err := e.session.Tokens(ctx, codersdk.Me, codersdk.TokensFilter{})
	if err != nil {
		return tokens{}, reconciler.Wrap(err, "list the operator's tokens")
	}
	limit, err := e.session.tokenLimit(ctx)
	if err != nil {
		return tokens{}, err
	}

	var found tokens
	for _, key := range keys {
		if key.ID != tokenID(e.secret) {
			if e.MadeToken(key.TokenName, e.prefix()) {
				found.stale = append(found.stale, key.ID)
			}
			continue
		}
		// Coder moves expires_at forward as a token is used, which would make the status tick.
		lifetime := time.Duration(key.LifetimeSeconds) * time.Second
		found.expiresAt = new(metav1.NewTime(key.CreatedAt.Add(lifetime).Truncate(time.Second)))
		found.renewAt = key.CreatedAt.Add(min(lifetime/2, maxAge))
		// If Coder's limit has risen, the longer life is needed now, since Coder may be suspended at any time.
		if lifetime < limit.Truncate(time.Second) {
			found.renewAt = e.Now
		}
	}
	if len(found.stale) == 0 {
		return found, nil
	}

	// A token that the user supplies is never revoked, even if we once made it.
	supplied, err := e.supplied(ctx)
	if err != nil {
		return tokens{}, err
	}
	found.stale = slices.DeleteFunc(found.stale, func(id string) bool { return id == tokenID(supplied) })
	return found, nil
}

// createToken makes a token and stores it. One whose reply is lost is known by its name, and revoked later.
func (e *external) createToken(ctx context.Context, owner *session) error {
	// The Secret must exist first, since the token's name is made from its UID.
	if err := e.store(ctx, e.identityOf(owner)); err != nil {
		return err
	}
	limit, err := owner.tokenLimit(ctx)
	if err != nil {
		return err
	}
	token, err := owner.CreateToken(ctx, codersdk.Me, codersdk.CreateTokenRequest{
		TokenName: e.prefix() + strings.ToLower(rand.Text()[:8]),
		Lifetime:  limit,
	})
	if err != nil {
		return reconciler.Wrap(err, "create a token")
	}
	return e.store(ctx, map[string]string{v1alpha1.KeyToken: e.Hide(token.Key)})
}

// tokenLimit returns the longest life that Coder allows an owner's token.
func (s *session) tokenLimit(ctx context.Context) (time.Duration, error) {
	config, err := s.GetTokenConfig(ctx, codersdk.Me)
	return config.MaxTokenLifetime, reconciler.Wrap(err, "read the limit on tokens")
}

// identityOf returns what to store beside a token that is made with a session.
func (e *external) identityOf(owner *session) map[string]string {
	// A person's password is never copied. An operator's is: it belongs to the database, which this Coder may have as
	// a copy.
	password := owner.source.Value(v1alpha1.KeyPassword)
	if password != "" && owner.user.Email == Email {
		return identity(owner.user.Username, owner.user.Email, e.Hide(password))
	}
	// A stored password may work again some day, so it stays, with the account that it is for.
	if e.secret.Value(v1alpha1.KeyPassword) != "" {
		return nil
	}
	return identity(owner.user.Username, owner.user.Email, "")
}

func (e *external) revokeStale(ctx context.Context) error {
	for _, id := range e.tokens.stale {
		if err := coder.IgnoreNotFound(e.session.DeleteAPIKey(ctx, codersdk.Me, id)); err != nil {
			return reconciler.Wrap(err, "revoke an old token")
		}
	}
	return nil
}
