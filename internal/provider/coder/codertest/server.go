// Package codertest is a fake of the parts of Coder's API that the provider uses, with the licensed routes that Coder's
// open-source build lacks. Tests check its traffic against Coder's swagger.json.
//
// server.go has the Server and its settings, and routing.go the helpers with which routes are written. Every other file
// has one part of the API: its objects, its routes, which it adds with register, and the Seed methods by which a test
// sets up what the API can't. The files pods*.go let real proxies and provisioners connect.
//
// The fake runs no Terraform and no background work. A keyword in a template's files, such as FailsImport, chooses what
// goes wrong, and a job moves one state on each time that someone looks at it.
package codertest

import (
	"crypto/rand"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"golang.org/x/mod/semver"
)

// The versions of Coder whose behaviour the fake has.
const (
	// Oldest is the start of the range that coderplane supports.
	Oldest = "v2.30.0"
	// NewestRead is the last version whose source and swagger.json the fake follows.
	NewestRead = "v2.35.2"
	// Newest is the end of the range. It differs from NewestRead by the changes that Coder has announced since.
	Newest = "v2.39.0"
)

// Settings are what an administrator would set with flags, and the state of the provisioners.
type Settings struct {
	Version             string // One of the versions above.
	DatabaseDown        bool   // Fails every look at a token.
	OpenSource          bool   // Leaves out the licensed routes.
	DisablePasswordAuth bool   // CODER_DISABLE_PASSWORD_AUTH.
	NoProvisioners      bool   // Leaves imports and builds pending.
	ReplicaLags         bool   // Has a replica that hasn't seen the licence take each edit of a template.
	MaxTokenLifetime    time.Duration
	LicenseErrors       []string // What the entitlements list as errors.
	Now                 func() time.Time
}

// A Server is an http.Handler that answers like a Coder with an empty database.
type Server struct {
	mu       sync.Mutex
	mux      *http.ServeMux
	settings Settings

	deploymentID string
	orgs         []codersdk.Organization
	users        []*user
	deletedUsers []*user
	apiKeys      []*apiKey
	licenses     []*license
	licenseID    int32
	files        map[uuid.UUID][]byte
	versions     []*version
	templates    []*template
	tables       map[reflect.Type]any // See tableOf.
}

// A table holds the objects of one type.
type table[T any] struct{ rows []*T }

// tableOf lets a file keep objects in a Server without a field there.
func tableOf[T any](s *Server) *table[T] {
	key := reflect.TypeFor[T]()
	if s.tables[key] == nil {
		s.tables[key] = &table[T]{}
	}
	return s.tables[key].(*table[T])
}

var routeSets []func(*Server)

// register adds a file's routes to every Server. It returns a value only so that a file can call it in a declaration,
// as var _ = register(...).
func register(routes func(*Server)) bool {
	routeSets = append(routeSets, routes)
	return true
}

// New returns a Server with no users and no licence.
func New() *Server {
	s := &Server{
		mux:      http.NewServeMux(),
		settings: Settings{Version: Newest, MaxTokenLifetime: 7 * 24 * time.Hour, Now: time.Now},
		files:    map[uuid.UUID][]byte{},
		tables:   map[reflect.Type]any{},
	}
	s.deploymentID = uuid.NewString()
	s.SeedOrganization("coder")
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("OK")) })
	s.route("/", noRoute)
	s.route("GET /buildinfo", s.buildInfo)
	s.route("GET /organizations/{org}", func(c *call) reply { return ok(c.org) }, s.signedIn, s.inOrganization)
	for _, routes := range routeSets {
		routes(s)
	}
	return s
}

// Configure changes the settings.
func (s *Server) Configure(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.settings)
}

// since reports whether the fake stands for that version of Coder, or for a later one.
func (s *Server) since(version string) bool { return semver.Compare(s.settings.Version, version) >= 0 }

// SeedOrganization adds an organization. The first is the default.
func (s *Server) SeedOrganization(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addOrganization(codersdk.CreateOrganizationRequest{Name: name})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set(codersdk.BuildVersionHeader, s.settings.Version)
	s.mux.ServeHTTP(w, r)
}

func (s *Server) buildInfo(*call) reply {
	return ok(codersdk.BuildInfoResponse{Version: s.settings.Version, DeploymentID: s.deploymentID})
}

// inOrganization is the guard that finds the organization in a call's path.
func (s *Server) inOrganization(c *call) reply {
	name := c.PathValue("org")
	for _, org := range s.orgs {
		byDefault := org.IsDefault && (name == codersdk.DefaultOrganization || name == uuid.Nil.String())
		if byDefault || org.ID.String() == name || strings.EqualFold(org.Name, name) {
			c.org = org
			return reply{}
		}
	}
	return notFound()
}

func find[T any](all []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return nil
}

// collect returns the view of each item for which view reports true. It is never nil, as Coder's lists aren't.
func collect[T, V any](all []*T, view func(*T) (V, bool)) []V {
	out := []V{}
	for _, item := range all {
		if v, keep := view(item); keep {
			out = append(out, v)
		}
	}
	return out
}

func random(length int) string { return (rand.Text() + rand.Text() + rand.Text())[:length] }
