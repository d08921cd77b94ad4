// Package sourcetest serves a Git repository on loopback, for tests and benchmarks. It needs the git command.
package sourcetest

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// The credentials that the server demands.
const (
	Username = "reader"
	Password = "sourcetest-password"
)

// A Git server has one repository, whose default branch is main.
type Git struct {
	URL string
	CA  []byte // In PEM.
	Dir string // The working tree, for what Commit can't write, such as a link.

	// Down makes the server answer 503.
	Down atomic.Bool
	// Requests counts all requests, and Downloads those for a pack.
	Requests, Downloads atomic.Int64

	t testing.TB
}

// The machine's own configuration must not change a test, and fixed dates give fixed commit IDs.
var environment = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z",
	"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
}

// NewGit serves an empty repository over HTTPS until the test ends.
func NewGit(t testing.TB) *Git {
	t.Helper()
	command, err := exec.LookPath("git")
	if err != nil {
		t.Fatalf("cannot serve a repository: %v", err)
	}
	root := t.TempDir()
	g := &Git{t: t, Dir: filepath.Join(root, "templates.git")}
	g.must(os.Mkdir(g.Dir, 0o755))
	g.Run("init", "--initial-branch=main")
	g.Run("config", "gc.auto", "0")

	backend := &cgi.Handler{
		Path: command, Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: append([]string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, environment...),
	}
	server := httptest.NewUnstartedServer(g.guard(backend))
	server.Config.ErrorLog = backend.Logger
	server.StartTLS()
	t.Cleanup(server.Close)
	g.URL = server.URL + "/templates.git"
	g.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return g
}

func (g *Git) guard(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		g.Requests.Add(1)
		if r.Method == http.MethodPost {
			g.Downloads.Add(1)
		}
		switch username, password, _ := r.BasicAuth(); {
		case g.Down.Load():
			http.Error(w, "reply body", http.StatusServiceUnavailable)
		case username != Username || password != Password:
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			http.Error(w, "reply body", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// Secret returns the data of a Secret that gives access.
func (g *Git) Secret() map[string][]byte {
	return map[string][]byte{"username": []byte(Username), "password": []byte(Password), "ca.crt": g.CA}
}

// Commit writes files over those that are there, commits the working tree, and returns the commit's ID. A file that
// starts with #! is executable.
func (g *Git) Commit(message string, files map[string]string) string {
	g.t.Helper()
	for name, content := range files {
		name := filepath.Join(g.Dir, name)
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		g.must(os.MkdirAll(filepath.Dir(name), 0o755))
		g.must(os.WriteFile(name, []byte(content), mode))
		g.must(os.Chmod(name, mode))
	}
	g.Run("add", "--all", "--force")
	g.Run("commit", "--quiet", "--allow-empty", "--message", message)
	return g.Run("rev-parse", "HEAD")
}

// Run runs git in the repository, and returns what it printed.
func (g *Git) Run(args ...string) string {
	g.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = g.Dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, environment...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		g.t.Fatalf("cannot run git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (g *Git) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}
