package token

import (
	"context"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	defaultLifetime = 7 * 24 * time.Hour
	defaultOverlap  = time.Hour
)

// readTerms finds the user and the lifetime that the spec asks for. A Problem means that no such token can be had.
func (e *external) readTerms(ctx context.Context) error {
	name, err := e.User(ctx, e.spec.User, e.spec.UserReferences)
	if err != nil {
		return err
	}
	user, err := coder.Found(e.Coder.User(ctx, name))
	if err != nil {
		return reconciler.Wrap(err, "get the user")
	}
	if user == nil {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgNoUser, name)
	}
	if e.user = *user; user.Status == codersdk.UserStatusSuspended {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgSuspended, user.Username)
	}
	// The limit is that of the token's user, whoever asks for the token.
	config, err := e.Coder.GetTokenConfig(ctx, user.ID.String())
	if err != nil {
		return reconciler.Wrap(err, "read the limit on tokens")
	}
	limit := config.MaxTokenLifetime
	if e.lifetime = duration(e.spec.Lifetime, min(defaultLifetime, limit)); e.lifetime > limit {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgTooLong, e.spec.Lifetime, user.Username, limit)
	}
	return nil
}

// meetsTerms reports whether a token is as the spec asks. A resource that only observes asks for no defaults.
func (e *external) meetsTerms(t *token) bool {
	return t.UserID == e.user.ID &&
		(lifetimeOf(t) == e.lifetime.Truncate(time.Second) || e.observes && e.spec.Lifetime == "") &&
		(slices.Equal(scopesOf(t), e.scopes()) || e.observes && len(e.spec.Scopes) == 0)
}

func (e *external) scopes() []string {
	if len(e.spec.Scopes) == 0 {
		return []string{string(codersdk.APIKeyScopeCoderAll)}
	}
	return slices.Sorted(slices.Values(e.spec.Scopes))
}

// overlap goes by the replaced token's own lifetime, which may not be the one in the spec.
func (e *external) overlap(t *token) time.Duration {
	return min(duration(e.spec.Overlap, min(defaultOverlap, lifetimeOf(t)/4)), lifetimeOf(t)/2)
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
