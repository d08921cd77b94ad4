package codertest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
)

const (
	day = 24 * time.Hour
	// memberTokenLifetime is Coder's default limit for all but owners, whose limit is in the Settings.
	memberTokenLifetime = 876600 * time.Hour
)

type apiKey struct {
	codersdk.APIKey
	token string
	user  *user
}

var _ = register(func(s *Server) {
	s.route("POST /users/login", withBody(s.login))
	s.route("POST /users/logout", s.logout, s.signedIn)
	s.route("GET /users/{user}/keys/tokens", s.forUser(s.listTokens), s.signedIn)
	s.route("POST /users/{user}/keys/tokens", s.forUser(s.createToken), s.signedIn)
	s.route("GET /users/{user}/keys/tokens/tokenconfig", s.forUser(s.tokenConfig), s.signedIn)
	s.route("DELETE /users/{user}/keys/{key}", s.deleteToken, s.signedIn)
})

// signedIn is the guard that finds the caller by their token.
func (s *Server) signedIn(c *call) reply {
	if s.settings.DatabaseDown {
		status := http.StatusInternalServerError
		if s.settings.Version == Oldest {
			status = http.StatusUnauthorized
		}
		return message(status, "An internal error occurred. Please try again or contact the system administrator.")
	}
	key := find(s.apiKeys, func(k *apiKey) bool { return k.token == c.Header.Get(codersdk.SessionTokenHeader) })
	if key == nil || key.ExpiresAt.Before(s.settings.Now()) || key.user.Status == codersdk.UserStatusSuspended {
		return message(http.StatusUnauthorized, "You are signed out or your session has expired.")
	}
	c.caller = key.user
	key.LastUsed = s.settings.Now()
	// The oldest Coder extends a token's life as it is used.
	end := key.LastUsed.Add(time.Duration(key.LifetimeSeconds) * time.Second)
	if s.settings.Version == Oldest && end.Sub(key.ExpiresAt) >= time.Hour {
		key.ExpiresAt = end
	}
	return reply{}
}

func (s *Server) addKey(u *user, login codersdk.LoginType, name string, life time.Duration) *apiKey {
	now := s.settings.Now()
	k := &apiKey{user: u, APIKey: codersdk.APIKey{
		ID: random(10), UserID: u.ID, LoginType: login, TokenName: name, CreatedAt: now, ExpiresAt: now.Add(life),
		LifetimeSeconds: int64(life.Seconds()), Scopes: []codersdk.APIKeyScope{codersdk.APIKeyScopeCoderAll},
	}}
	k.token = k.ID + "-" + random(22)
	s.apiKeys = append(s.apiKeys, k)
	return k
}

func (s *Server) dropKeys(match func(*apiKey) bool) (dropped bool) {
	before := len(s.apiKeys)
	s.apiKeys = slices.DeleteFunc(s.apiKeys, match)
	return len(s.apiKeys) < before
}

func (s *Server) login(_ *call, req codersdk.LoginWithPasswordRequest) reply {
	u := s.userWithEmail(req.Email)
	switch {
	case u == nil || u.password == "" || u.password != req.Password:
		return message(http.StatusUnauthorized, "Incorrect email or password.")
	case s.settings.DisablePasswordAuth:
		return message(http.StatusForbidden, "Password authentication is disabled.")
	case u.Status == codersdk.UserStatusSuspended:
		return message(http.StatusUnauthorized, "Your account is suspended.")
	}
	u.Status = codersdk.UserStatusActive
	session := s.addKey(u, codersdk.LoginTypePassword, "", day)
	return created(codersdk.LoginWithPasswordResponse{SessionToken: session.token})
}

func (s *Server) logout(c *call) reply {
	s.dropKeys(func(k *apiKey) bool { return k.token == c.Header.Get(codersdk.SessionTokenHeader) })
	return message(http.StatusOK, "Logged out!")
}

func (s *Server) listTokens(c *call, u *user) reply {
	all := c.URL.Query().Get("include_all") == "true" && c.caller.isOwner()
	expired := c.URL.Query().Get("include_expired") == "true" || s.settings.Version == Oldest
	return ok(collect(s.apiKeys, func(k *apiKey) (codersdk.APIKeyWithOwner, bool) {
		isToken := k.LoginType == codersdk.LoginTypeToken
		userFits := all || k.user == u
		ageFits := expired || k.ExpiresAt.After(s.settings.Now())
		return codersdk.APIKeyWithOwner{APIKey: k.APIKey, Username: k.user.Username}, isToken && userFits && ageFits
	}))
}

// createToken stores scopes, which no route enforces.
func (s *Server) createToken(c *call, u *user) reply {
	return withBody(func(_ *call, req codersdk.CreateTokenRequest) reply {
		for _, scope := range req.Scopes {
			if !slices.Contains(codersdk.PublicAPIKeyScopes, scope) {
				return badRequest("Failed to create API key.", fmt.Sprintf("invalid or unsupported API key scope: %q", scope))
			}
		}
		name := cmp.Or(req.TokenName, random(8))
		switch {
		case req.Lifetime < 0 || req.Lifetime > s.maxTokenLifetime(u):
			return invalid("lifetime")
		case find(s.apiKeys, func(k *apiKey) bool { return k.user == u && k.TokenName == name }) != nil:
			return message(http.StatusConflict, "A token with that name already exists.")
		}
		key := s.addKey(u, codersdk.LoginTypeToken, name, cmp.Or(req.Lifetime, 7*day))
		if len(req.Scopes) > 0 {
			key.Scopes = req.Scopes
		}
		return created(codersdk.GenerateAPIKeyResponse{Key: key.token})
	})(c)
}

func (s *Server) maxTokenLifetime(u *user) time.Duration {
	if u.isOwner() {
		return s.settings.MaxTokenLifetime
	}
	return memberTokenLifetime
}

func (s *Server) tokenConfig(_ *call, u *user) reply {
	return ok(codersdk.TokenConfig{MaxTokenLifetime: s.maxTokenLifetime(u)})
}

func (s *Server) deleteToken(c *call) reply {
	if !s.dropKeys(func(k *apiKey) bool { return k.ID == c.PathValue("key") }) {
		return notFound()
	}
	return noContent()
}
