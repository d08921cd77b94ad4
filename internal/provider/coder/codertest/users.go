package codertest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
)

// The owner that SeedOwner makes.
const (
	OwnerUsername = "owner"
	OwnerEmail    = "owner@example.com"
	OwnerPassword = "SeededOwnerPassword-4821"
)

var siteRoles = []string{
	codersdk.RoleOwner, codersdk.RoleMember, codersdk.RoleTemplateAdmin, codersdk.RoleUserAdmin, codersdk.RoleAuditor,
}

type user struct {
	codersdk.User
	password     string
	workspaces   bool
	externalAuth bool // Has signed in to every external auth provider.
}

func (u *user) isOwner() bool { return coder.HasRole(u.User, codersdk.RoleOwner) }

// SeedOwner makes token, which may be any word, an API token of an owner.
func (s *Server) SeedOwner(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner := s.userNamed(OwnerUsername)
	if owner == nil {
		owner = s.addUser(OwnerUsername, OwnerEmail, OwnerPassword, codersdk.RoleOwner)
	}
	s.addKey(owner, codersdk.LoginTypeToken, "seeded-"+random(6), 365*day).token = token
}

// SeedEmail changes a user's address, as signing in through an identity provider may.
func (s *Server) SeedEmail(username, email string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.userNamed(username).Email = email
}

// SeedAvatar gives a user a picture.
func (s *Server) SeedAvatar(username, url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.userNamed(username).AvatarURL = url
}

// SeedExternalAuth signs a user in to the provider that RequiresExternalAuth stands for.
func (s *Server) SeedExternalAuth(username string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.userNamed(username).externalAuth = true
}

// SeedWorkspaces says whether the user or the template of that name has workspaces.
func (s *Server) SeedWorkspaces(name string, has bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u := s.userNamed(name); u != nil {
		u.workspaces = has
	}
	if t := find(s.templates, func(t *template) bool { return t.Name == name }); t != nil {
		t.workspaces = has
	}
}

var _ = register(func(s *Server) {
	s.route("GET /users/first", s.hasFirstUser)
	s.route("POST /users/first", withBody(s.createFirstUser))
	s.route("GET /users", s.listUsers, s.signedIn, owner)
	s.route("POST /users", withBody(s.createUser), s.signedIn, owner)
	s.route("GET /users/{user}", s.forUser(func(_ *call, u *user) reply { return ok(u.User) }), s.signedIn)
	s.route("DELETE /users/{user}", s.forUser(s.deleteUser), s.signedIn, owner)
	s.route("PUT /users/{user}/profile", s.forUser(s.putProfile), s.signedIn)
	s.route("PUT /users/{user}/password", s.forUser(s.putPassword), s.signedIn)
	s.route("PUT /users/{user}/roles", s.forUser(putRoles), s.signedIn, owner)
	s.route("PUT /users/{user}/status/suspend", s.forUser(putStatus(codersdk.UserStatusSuspended)), s.signedIn, owner)
	s.route("PUT /users/{user}/status/activate", s.forUser(putStatus(codersdk.UserStatusActive)), s.signedIn, owner)
})

// owner is the guard that lets only owners through. The fake knows no finer rights.
func owner(c *call) reply {
	if !c.caller.isOwner() {
		return message(http.StatusForbidden, "Forbidden.")
	}
	return reply{}
}

func (s *Server) userNamed(name string) *user {
	return find(s.users, func(u *user) bool { return u.ID.String() == name || strings.EqualFold(u.Username, name) })
}

func (s *Server) userWithEmail(email string) *user {
	return find(s.users, func(u *user) bool { return strings.EqualFold(u.Email, email) })
}

// noLoginEnds is the first version in which only a service account has the login type none.
const noLoginEnds = "v2.36.0"

// migrateLogins does what an upgrade to that version does, after a test has changed the fake's version.
func (s *Server) migrateLogins() {
	for _, u := range s.users {
		if u.LoginType == codersdk.LoginTypeNone && s.since(noLoginEnds) {
			u.LoginType = codersdk.LoginTypePassword
		}
	}
}

// forUser hands h the user in a call's path, if the caller may see them.
func (s *Server) forUser(h func(*call, *user) reply) handler {
	return func(c *call) reply {
		s.migrateLogins()
		name := c.PathValue("user")
		u := s.userNamed(name)
		if name == codersdk.Me {
			u = c.caller
		}
		if u == nil {
			// Coder still finds a deleted account by its ID, and shows no sign that it is deleted.
			u = find(s.deletedUsers, func(u *user) bool { return u.ID.String() == name })
		}
		if u == nil || (u != c.caller && !c.caller.isOwner()) {
			return badRequest(`"user" must be an existing uuid or username.`, `queried user="`+name+`"`)
		}
		return h(c, u)
	}
}

func (s *Server) addUser(username, email, password string, roles ...string) *user {
	u := &user{password: password}
	u.ID = uuid.New()
	u.Username = username
	u.Email = email
	u.CreatedAt = s.settings.Now()
	u.Status = codersdk.UserStatusActive
	u.LoginType = codersdk.LoginTypePassword
	u.OrganizationIDs = []uuid.UUID{s.orgs[0].ID}
	u.Roles = slimRoles(roles)
	s.users = append(s.users, u)
	return u
}

func slimRoles(roles []string) []codersdk.SlimRole {
	out := []codersdk.SlimRole{}
	for _, name := range roles {
		out = append(out, codersdk.SlimRole{Name: name})
	}
	return out
}

// weak stands in for Coder's measure of entropy.
func weak(password string) bool { return len(password) < 12 || len(password) > 64 }

func (s *Server) hasFirstUser(*call) reply {
	if len(s.users) == 0 {
		return message(http.StatusNotFound, "The initial user has not been created!")
	}
	return message(http.StatusOK, "The initial user has already been created!")
}

func (s *Server) createFirstUser(_ *call, req codersdk.CreateFirstUserRequest) reply {
	switch {
	case codersdk.NameValid(req.Username) != nil:
		return invalid("username")
	case len(s.users) > 0:
		return message(http.StatusConflict, "The initial user has already been created.")
	case weak(req.Password):
		return invalid("password")
	}
	u := s.addUser(req.Username, req.Email, req.Password, codersdk.RoleOwner)
	u.Name = req.Name
	return created(codersdk.CreateFirstUserResponse{UserID: u.ID, OrganizationID: s.orgs[0].ID})
}

func (s *Server) listUsers(c *call) reply {
	s.migrateLogins()
	search, keyed := strings.CutPrefix(strings.ToLower(c.URL.Query().Get("q")), "search:")
	if keyed {
		search = strings.Trim(search, `"`)
	}
	found := collect(s.users, func(u *user) (codersdk.User, bool) {
		return u.User, strings.Contains(strings.ToLower(u.Email+" "+u.Username), search)
	})
	return ok(codersdk.GetUsersResponse{Users: found, Count: len(found)})
}

func (s *Server) createUser(_ *call, req codersdk.CreateUserRequestWithOrgs) reply {
	login := cmp.Or(req.UserLoginType, codersdk.LoginTypePassword)
	usesPassword := login == codersdk.LoginTypePassword
	switch {
	case codersdk.NameValid(req.Username) != nil:
		return invalid("username")
	case login == codersdk.LoginTypeNone && s.since(noLoginEnds):
		return message(http.StatusBadRequest, "Login type 'none' requires a service account.")
	case !usesPassword && req.Password != "":
		return invalid("password")
	case usesPassword && s.settings.DisablePasswordAuth:
		return message(http.StatusForbidden, "Password based authentication is disabled!")
	case len(req.OrganizationIDs) == 0:
		return invalid("organization_ids")
	case s.userNamed(req.Username) != nil || s.userWithEmail(req.Email) != nil:
		return message(http.StatusConflict, "User already exists.")
	case usesPassword && weak(req.Password):
		return invalid("password")
	}
	u := s.addUser(req.Username, req.Email, req.Password)
	u.Name = req.Name
	u.LoginType = login
	u.Status = *cmp.Or(req.UserStatus, new(codersdk.UserStatusDormant))
	return created(u.User)
}

func (s *Server) deleteUser(c *call, u *user) reply {
	switch {
	case u == c.caller:
		return message(http.StatusForbidden, "You cannot delete yourself!")
	case u.workspaces, find(s.workspaces(), func(w *workspace) bool { return w.owner == u }) != nil:
		return message(http.StatusExpectationFailed, "You cannot delete a user that has workspaces.")
	}
	s.users = slices.DeleteFunc(s.users, func(other *user) bool { return other == u })
	s.deletedUsers = append(s.deletedUsers, u)
	s.dropKeys(func(k *apiKey) bool { return k.user == u })
	return message(http.StatusOK, "User has been deleted!")
}

func (s *Server) putProfile(c *call, u *user) reply {
	return withBody(func(_ *call, req codersdk.UpdateUserProfileRequest) reply {
		if other := s.userNamed(req.Username); other != nil && other != u {
			return message(http.StatusConflict, "A user with this username already exists.")
		}
		u.Username = req.Username
		u.Name = req.Name
		if s.settings.Version != Oldest && u.LoginType == codersdk.LoginTypePassword {
			u.AvatarURL = req.AvatarURL
		}
		return ok(u.User)
	})(c)
}

func (s *Server) putPassword(c *call, u *user) reply {
	return withBody(func(_ *call, req codersdk.UpdateUserPasswordRequest) reply {
		if weak(req.Password) || (u == c.caller && req.OldPassword != u.password) {
			return invalid("password")
		}
		u.password = req.Password
		s.dropKeys(func(k *apiKey) bool { return k.user == u })
		return noContent()
	})(c)
}

func putRoles(c *call, u *user) reply {
	return withBody(func(_ *call, req codersdk.UpdateRoles) reply {
		if u == c.caller {
			return message(http.StatusBadRequest, "You cannot change your own roles.")
		}
		if slices.ContainsFunc(req.Roles, func(r string) bool { return !slices.Contains(siteRoles, r) }) {
			return invalid("roles")
		}
		u.Roles = slimRoles(req.Roles)
		return ok(u.User)
	})(c)
}

func putStatus(status codersdk.UserStatus) func(*call, *user) reply {
	return func(_ *call, u *user) reply {
		if status == codersdk.UserStatusSuspended && u.isOwner() {
			return message(http.StatusBadRequest, `You cannot suspend a user with the "owner" role.`)
		}
		u.Status = status
		return ok(u.User)
	}
}
