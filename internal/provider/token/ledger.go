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

// A ledger is what Coder can't tell us. It is kept in an annotation, which outlasts both the Secret and the status.
// The external name is left to people: a value that changed at each renewal would fight a GitOps tool.
type ledger struct {
	Users    []uuid.UUID `json:"users,omitempty"`    // Who may have tokens of ours. Stored before one is made.
	Current  string      `json:"current,omitempty"`  // The ID of the last token that was read back from the Secret.
	Digest   string      `json:"digest,omitempty"`   // That of its value.
	Replaced []replaced  `json:"replaced,omitempty"` // Newest first.
}

type replaced struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
}

func readLedger(mg reconciler.Managed) (l ledger) {
	// Without a ledger our tokens are still known by their names.
	if json.Unmarshal([]byte(mg.GetAnnotations()[v1alpha1.AnnotationTokens]), &l) != nil {
		return ledger{}
	}
	return l
}

func (l *ledger) replacedAt(id string) (time.Time, bool) {
	if i := slices.IndexFunc(l.Replaced, func(r replaced) bool { return r.ID == id }); i >= 0 {
		return l.Replaced[i].At, true
	}
	return time.Time{}, false
}

// digest tells a damaged value without a call in the token's name. Such a call would count as a use, which wakes a
// dormant user and on Coder 2.30 extends the token's life.
func digest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%x", sum[:8])
}

// record brings the ledger up to date. An overlap starts only here, once the successor has been read from the Secret.
func (e *external) record(ctx context.Context) error {
	l := &e.ledger
	if e.held != nil {
		for _, id := range []string{l.Current, e.imported} {
			if _, known := l.replacedAt(id); !known && id != e.held.ID {
				l.Replaced = slices.Insert(l.Replaced, 0, replaced{ID: id, At: e.Now.UTC()})
			}
		}
		l.Current, l.Digest = e.held.ID, digest(e.stored)
	}
	l.Replaced = slices.DeleteFunc(l.Replaced, func(r replaced) bool { return e.token(r.ID) == nil })
	l.Replaced = l.Replaced[:min(len(l.Replaced), maxReplaced)]
	l.Users = slices.DeleteFunc(e.users(), func(user uuid.UUID) bool {
		return user != e.user.ID && !slices.ContainsFunc(e.tokens, func(t token) bool { return t.UserID == user })
	})
	raw, err := json.Marshal(l)
	if err != nil {
		return reconciler.Wrap(err, "record the tokens")
	}
	return e.Annotate(ctx, map[string]string{v1alpha1.AnnotationTokens: string(raw)})
}
