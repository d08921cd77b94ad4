package token

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

type token = codersdk.APIKeyWithOwner

// facts are what Coder, the Secret and the resource's annotations say about its tokens.
type facts struct {
	user     uuid.UUID // The user that the spec names, or uuid.Nil if Coder has none such.
	history  history
	imported string  // The ID of the token that the external name imports, or "".
	stored   string  // The token in the Secret, or "".
	tokens   []token // All of ours that Coder has, oldest first.
}

func (e *external) readFacts(ctx context.Context, stored string) (facts, error) {
	found := facts{user: e.terms.user, history: readHistory(e.Resource), imported: e.importedID(), stored: stored}
	for _, user := range found.users() {
		all, err := e.tokensOf(ctx, user)
		if err != nil {
			return facts{}, err
		}
		for _, t := range all {
			if found.knows(t.ID) || e.MadeToken(t.TokenName, e.prefix()) {
				found.tokens = append(found.tokens, t)
			}
		}
	}
	slices.SortFunc(found.tokens, func(a, b token) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return found, nil
}

// importedID returns the ID in the external name. An imported token is revoked in the end, so the provider refuses to
// import its own, which would lock it out.
func (e *external) importedID() string {
	if e.ExternalName() == idOf(e.Coder.SessionToken()) && !e.readOnly {
		return ""
	}
	return e.ExternalName()
}

func (e *external) tokensOf(ctx context.Context, user uuid.UUID) ([]token, error) {
	all, err := e.Coder.Tokens(ctx, user.String(), codersdk.TokensFilter{IncludeExpired: true})
	if coder.Is(err, coder.NotFound) {
		// Coder says the same of a user that it failed to read. Only the whole list proves the tokens gone.
		all, err = e.Coder.Tokens(ctx, codersdk.Me, codersdk.TokensFilter{IncludeAll: true, IncludeExpired: true})
	}
	if err != nil {
		return nil, reconciler.Wrap(err, "list the tokens")
	}
	return slices.DeleteFunc(all, func(t token) bool { return t.UserID != user }), nil
}

// prefix starts the name of each token that the resource makes.
func (e *external) prefix() string { return reconciler.TokenPrefix(e.Resource.GetUID()) }

// idOf returns a token's ID. A token is its ID and its secret part, with a hyphen between.
func idOf(value string) string {
	id, _, _ := strings.Cut(value, "-")
	return id
}

// users returns those who may have tokens of ours: the spec's user, and those that earlier specs named.
func (f facts) users() []uuid.UUID {
	users := slices.Clone(f.history.Users)
	if f.user != uuid.Nil && !slices.Contains(users, f.user) {
		users = append(users, f.user)
	}
	return users
}

// knows reports whether the annotations name a token: as the current one, a replaced one or the imported one.
func (f facts) knows(id string) bool {
	return id == f.history.Current || f.history.wasReplaced(id) || id == f.imported
}

// token returns the one of ours with that ID, or nil.
func (f facts) token(id string) *token {
	i := slices.IndexFunc(f.tokens, func(t token) bool { return t.ID == id })
	if i < 0 {
		return nil
	}
	return &f.tokens[i]
}

// inSecret returns the token that the Secret holds, if that can be relied on. It is then either the current token or
// one that we have just made. Otherwise the result is nil.
func (f facts) inSecret() *token {
	id := idOf(f.stored)
	if id == f.history.Current {
		if digest(f.stored) != f.history.Digest {
			return nil // Someone has damaged the value.
		}
		return f.token(id)
	}
	// A replaced token must not become current again, and we have no digest by which to check an imported one.
	if f.knows(id) {
		return nil
	}
	return f.token(id)
}

// current returns the token that the resource stands for, whether or not the Secret has it. It returns nil if there is
// none, or if that has expired.
func (f facts) current(inSecret *token, now time.Time) *token {
	current := cmp.Or(inSecret, f.token(f.history.Current), f.token(f.imported))
	if current == nil || !now.Before(current.ExpiresAt) {
		return nil
	}
	return current
}

// strays returns the tokens of ours that the history doesn't know. Either they never reached the Secret, or a restore
// has brought them back.
func (f facts) strays() []token {
	return slices.DeleteFunc(slices.Clone(f.tokens), func(t token) bool { return f.knows(t.ID) })
}
