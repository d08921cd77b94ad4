package token

import (
	"context"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	defaultLifetime = 7 * 24 * time.Hour
	defaultOverlap  = time.Hour
)

// terms are what the spec asks of a token, as far as it takes Coder to work that out.
type terms struct {
	user     uuid.UUID // uuid.Nil unless the spec names one that exists.
	lifetime time.Duration
}

// readTerms finds the user and the lifetime that the spec asks for. A Problem means that no such token can be had. The
// terms then still have the user, if that exists, since they may have older tokens of ours.
func (e *external) readTerms(ctx context.Context) (terms, error) {
	name, err := e.User(ctx, e.spec.User, e.spec.UserReferences)
	if err != nil {
		return terms{}, err
	}
	user, err := coder.Found(e.Coder.User(ctx, name))
	if err != nil {
		return terms{}, reconciler.Wrap(err, "get the user")
	}
	if user == nil {
		return terms{}, reconciler.Problemf(v1alpha1.ReasonInvalid, msgNoUser, name)
	}
	wanted := terms{user: user.ID}
	if user.Status == codersdk.UserStatusSuspended {
		return wanted, reconciler.Problemf(v1alpha1.ReasonInvalid, msgSuspended, user.Username)
	}

	// The limit is that of the token's user, whoever asks for the token.
	config, err := e.Coder.GetTokenConfig(ctx, user.ID.String())
	if err != nil {
		return terms{}, reconciler.Wrap(err, "read the limit on tokens")
	}
	limit := config.MaxTokenLifetime
	wanted.lifetime = duration(e.spec.Lifetime, min(defaultLifetime, limit))
	if wanted.lifetime > limit {
		return wanted, reconciler.Problemf(v1alpha1.ReasonInvalid, msgTooLong, e.spec.Lifetime, user.Username, limit)
	}
	return wanted, nil
}

// meetsTerms reports whether a token is as the spec asks.
func (e *external) meetsTerms(t *token) bool {
	// For a resource that only reads, a field that is absent means any value, and not the default.
	anyLifetime := e.readOnly && e.spec.Lifetime == ""
	anyScopes := e.readOnly && len(e.spec.Scopes) == 0

	lifetimeMatches := anyLifetime || lifetimeOf(t) == e.terms.lifetime.Truncate(time.Second)
	scopesMatch := anyScopes || slices.Equal(scopesOf(t), e.scopes())
	return t.UserID == e.terms.user && lifetimeMatches && scopesMatch
}

func (e *external) scopes() []string {
	if len(e.spec.Scopes) == 0 {
		return []string{string(codersdk.APIKeyScopeCoderAll)}
	}
	return slices.Sorted(slices.Values(e.spec.Scopes))
}

// overlap returns how long a replaced token goes on working. It goes by that token's own lifetime, which may not be
// the one in the spec.
func (e *external) overlap(t *token) time.Duration {
	fallback := min(defaultOverlap, lifetimeOf(t)/4)
	return min(duration(e.spec.Overlap, fallback), lifetimeOf(t)/2)
}

func scopesOf(t *token) []string {
	return slices.Sorted(slices.Values(convert[string](t.Scopes)))
}

func lifetimeOf(t *token) time.Duration { return time.Duration(t.LifetimeSeconds) * time.Second }

// renewAt counts from the creation, since Coder 2.30 moves the expiry of a token that is in use.
func renewAt(t *token) time.Time { return t.CreatedAt.Add(lifetimeOf(t) / 2) }

func duration(text v1alpha1.Duration, fallback time.Duration) time.Duration {
	if d, err := time.ParseDuration(string(text)); err == nil {
		return d
	}
	return fallback
}

func convert[To, From ~string](from []From) (to []To) {
	for _, s := range from {
		to = append(to, To(s))
	}
	return to
}
