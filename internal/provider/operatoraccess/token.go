package operatoraccess

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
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

// prefix starts the name of each token made for this Secret. Names of Secrets and namespaces repeat
// between clusters that share a Coder, which must not revoke each other's tokens.
func (e *external) prefix() string {
	sum := sha256.Sum256([]byte(e.secret.UID))
	return fmt.Sprintf("coderplane-%x-", sum[:5])
}

func tokenID(s *reconciler.Secret) string {
	id, _, _ := strings.Cut(s.Value(v1alpha1.KeyToken), "-")
	return id
}

func (e *external) listTokens(ctx context.Context) (t tokens, err error) {
	keys, err := e.session.Tokens(ctx, codersdk.Me, codersdk.TokensFilter{})
	if err != nil {
		return t, reconciler.Wrap(err, "list the operator's tokens")
	}
	limit, err := e.session.tokenLimit(ctx)
	if err != nil {
		return t, err
	}
	for _, key := range keys {
		switch {
		case key.ID == tokenID(e.secret):
			// Coder moves expires_at forward as a token is used, which would make the status tick.
			life := time.Duration(key.LifetimeSeconds) * time.Second
			t.renewAt = key.CreatedAt.Add(min(life/2, maxAge))
			if life < limit.Truncate(time.Second) {
				// The limit has risen, and a suspension may begin at any time.
				t.renewAt = e.Now
			}
			t.expiresAt = new(metav1.NewTime(key.CreatedAt.Add(life).Truncate(time.Second)))
		case e.Owns(reconciler.Identity{Proven: strings.HasPrefix(key.TokenName, e.prefix())}):
			t.stale = append(t.stale, key.ID)
		}
	}
	if len(t.stale) == 0 {
		return t, nil
	}
	supplied, err := e.supplied(ctx)
	if err != nil {
		return t, err
	}
	t.stale = slices.DeleteFunc(t.stale, func(id string) bool { return id == tokenID(supplied) })
	return t, nil
}

// mint makes a token and stores it. One whose reply is lost is known by its name, and revoked later.
func (e *external) mint(ctx context.Context, s *session) error {
	if err := e.store(ctx, e.identityOf(s)); err != nil {
		return err
	}
	limit, err := s.tokenLimit(ctx)
	if err != nil {
		return err
	}
	token, err := s.CreateToken(ctx, codersdk.Me, codersdk.CreateTokenRequest{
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

// identityOf returns what to store beside a token of s. A person's password is never copied, but an
// operator's is: it belongs to the database, which this Coder may have as a copy.
func (e *external) identityOf(s *session) map[string]string {
	if password := s.source.Value(v1alpha1.KeyPassword); password != "" && s.user.Email == Email {
		return identity(s.user.Username, s.user.Email, e.Hide(password))
	}
	if e.secret.Value(v1alpha1.KeyPassword) != "" {
		return nil
	}
	return identity(s.user.Username, s.user.Email, "")
}

func (e *external) revoke(ctx context.Context) error {
	for _, id := range e.tokens.stale {
		if err := coder.IgnoreNotFound(e.session.DeleteAPIKey(ctx, codersdk.Me, id)); err != nil {
			return reconciler.Wrap(err, "revoke an old token")
		}
	}
	return nil
}
