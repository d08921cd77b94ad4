package token

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

type token = codersdk.APIKeyWithOwner

// prefix starts the name of each token that the resource makes, so that it knows one whose reply was lost. Names of
// resources repeat between clusters that share a Coder, and UIDs don't.
func (e *external) prefix() string {
	sum := sha256.Sum256([]byte(e.Resource.GetUID()))
	return fmt.Sprintf("coderplane-%x-", sum[:5])
}

func idOf(value string) string {
	id, _, _ := strings.Cut(value, "-")
	return id
}

// users returns those who may have tokens of ours.
func (e *external) users() []uuid.UUID {
	if e.user.ID == uuid.Nil || slices.Contains(e.ledger.Users, e.user.ID) {
		return e.ledger.Users
	}
	return append(e.ledger.Users, e.user.ID)
}

// list returns our tokens, oldest first.
func (e *external) list(ctx context.Context) (ours []token, err error) {
	for _, user := range e.users() {
		all, err := e.Coder.Tokens(ctx, user.String(), codersdk.TokensFilter{IncludeExpired: true})
		if coder.Is(err, coder.NotFound) {
			// Coder says the same of a user that it failed to read. Only the whole list proves the tokens gone.
			all, err = e.Coder.Tokens(ctx, codersdk.Me, codersdk.TokensFilter{IncludeAll: true, IncludeExpired: true})
		}
		if err != nil {
			return nil, reconciler.Wrap(err, "list the tokens")
		}
		ours = append(ours, slices.DeleteFunc(all, func(t token) bool { return t.UserID != user || !e.ours(t) })...)
	}
	slices.SortFunc(ours, func(a, b token) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return ours, nil
}

func (e *external) ours(t token) bool {
	_, replaced := e.ledger.replacedAt(t.ID)
	return replaced || t.ID == e.ledger.Current || t.ID == e.imported || strings.HasPrefix(t.TokenName, e.prefix())
}

// token returns the one of ours with that ID, or nil.
func (e *external) token(id string) *token {
	if i := slices.IndexFunc(e.tokens, func(t token) bool { return t.ID == id }); i >= 0 {
		return &e.tokens[i]
	}
	return nil
}

// inSecret returns the token that the Secret holds, if that is the current one intact, or a successor that we made.
func (e *external) inSecret() *token {
	id := idOf(e.stored)
	_, replaced := e.ledger.replacedAt(id)
	switch {
	case id == e.ledger.Current && digest(e.stored) != e.ledger.Digest:
		return nil
	case id != e.ledger.Current && (replaced || id == e.imported):
		return nil
	}
	return e.token(id)
}

// current returns the token that the resource stands for, whether or not the Secret has it, or nil if that is dead.
func (e *external) current() *token {
	t := cmp.Or(e.held, e.token(e.ledger.Current), e.token(e.imported))
	if t == nil || !e.Now.Before(t.ExpiresAt) {
		return nil
	}
	return t
}
