package token

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// maxReplaced bounds the tokens that pile up while something keeps emptying the Secret.
const maxReplaced = 8

// A history is what Coder can't tell us about our tokens. It is kept in an annotation, which outlasts both the Secret
// and the status. The external name is left to people: a value that changed at each renewal would fight a GitOps tool.
type history struct {
	// Users may have tokens of ours. A user is stored here before a token is made for them.
	Users []uuid.UUID `json:"users,omitempty"`
	// Current is the ID of the last token that was read back from the Secret.
	Current string `json:"current,omitempty"`
	// Digest is that of the current token's value.
	Digest string `json:"digest,omitempty"`
	// Replaced are the earlier tokens that Coder still has, newest first.
	Replaced []replaced `json:"replaced,omitempty"`
}

// A replaced token's overlap starts at the time when its successor was first read from the Secret.
type replaced struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
}

func readHistory(mg reconciler.Managed) history {
	var stored history
	// Without a history our tokens are still known by their names.
	if json.Unmarshal([]byte(mg.GetAnnotations()[v1alpha1.AnnotationTokens]), &stored) != nil {
		return history{}
	}
	return stored
}

func (e *external) storeHistory(ctx context.Context, h history) error {
	raw, err := json.Marshal(h)
	if err != nil {
		return reconciler.Wrap(err, "record the tokens")
	}
	return e.Annotate(ctx, map[string]string{v1alpha1.AnnotationTokens: string(raw)})
}

func (h history) wasReplaced(id string) bool {
	return slices.ContainsFunc(h.Replaced, func(r replaced) bool { return r.ID == id })
}

// digest tells a damaged value without a call in the token's name. Such a call would count as a use, which wakes a
// dormant user and on Coder 2.30 extends the token's life.
func digest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%x", sum[:8])
}

// nextHistory returns the history brought up to date. The token in the Secret becomes the current one, and whatever it
// takes the place of starts its overlap now.
func (f facts) nextHistory(inSecret *token, now time.Time) history {
	next := history{Current: f.history.Current, Digest: f.history.Digest, Replaced: slices.Clone(f.history.Replaced)}
	if inSecret != nil {
		for _, id := range []string{f.history.Current, f.imported} {
			if id != inSecret.ID && !next.wasReplaced(id) {
				next.Replaced = slices.Insert(next.Replaced, 0, replaced{ID: id, At: now.UTC()})
			}
		}
		next.Current = inSecret.ID
		next.Digest = digest(f.stored)
	}

	// Tokens that Coder no longer has are forgotten, and so are former users who have none left.
	next.Replaced = slices.DeleteFunc(next.Replaced, func(r replaced) bool { return f.token(r.ID) == nil })
	next.Replaced = next.Replaced[:min(len(next.Replaced), maxReplaced)]
	for _, user := range f.users() {
		hasToken := slices.ContainsFunc(f.tokens, func(t token) bool { return t.UserID == user })
		if hasToken || user == f.user {
			next.Users = append(next.Users, user)
		}
	}
	return next
}
