package source

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/internal/provider/source/sourcetest"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// likeAzureDevOps has a server offer filters but fail the one by size, and offer only tips by their ID.
func likeAzureDevOps(g *sourcetest.Git) {
	g.Run("config", "uploadpack.allowFilter", "true")
	g.Run("config", "uploadpackfilter.blob:limit.allow", "false")
	g.Run("config", "uploadpack.allowTipSHA1InWant", "true")
}

// testRefs reads every kind of ref, from a server that gives the least, one that gives less than it offers, and one
// that gives the most.
func testRefs(t *testing.T, g *sourcetest.Git, location string, secret map[string][]byte) {
	// Similar files are sent as deltas.
	long := strings.Repeat("# a line that stays\n", 200)
	must(0, os.Symlink("main.tf", filepath.Join(g.Dir, "link")))
	ids := map[string]string{}
	for _, name := range []string{"old", "light", "annotated", "branch", "main"} {
		ids[name] = g.Commit(name+"\n\nBody", text{"main.tf": long + "#" + name, "a/copy": long, "a/run": "#!", "a/bin": "\x00\xff", "a/empty": ""})
	}
	g.Run("tag", "light", ids["light"])
	g.Run("tag", "-am", "tag", "annotated", ids["annotated"])
	g.Run("branch", "topic/x", ids["branch"])
	g.Run("tag", "topic/x", ids["light"])

	for _, configure := range []func(){
		func() {},
		func() { likeAzureDevOps(g) },
		func() {
			g.Run("config", "uploadpack.allowAnySHA1InWant", "true")
			g.Run("config", "uploadpackfilter.blob:limit.allow", "true")
		},
	} {
		configure()
		for ref, name := range (text{
			"": "main", "main": "main", "light": "light", "annotated": "annotated", "topic/x": "branch",
			"refs/tags/topic/x": "light", ids["old"]: "old", strings.ToUpper(ids["main"]): "main",
		}) {
			got, err := new(Fetcher).Git(t.Context(), Request{Location: location, Ref: ref, Secret: secret})
			if err != nil {
				t.Fatalf("ref %q: %v", ref, err)
			}
			files := text{"main.tf": long + "#" + name, "link": long + "#" + name, "a/copy": long, "a/run": "#!", "a/bin": "\x00\xff", "a/empty": ""}
			if diff := cmp.Diff([]any{ids[name], name, files}, []any{got.Revision, got.Subject, texts(t, got.Files)}); diff != "" {
				t.Errorf("ref %q: %s", ref, diff)
			}
		}
		for ref, phrase := range (text{"nope": "set git.ref", ids["old"][:8]: "whole commit ID", strings.Repeat("1", 40): "cannot find the commit"}) {
			_, err := new(Fetcher).Git(t.Context(), Request{Location: location, Ref: ref, Secret: secret})
			wantError(t, err, true, phrase)
		}
	}
}

func TestGitRefsOverHTTPS(t *testing.T) {
	g := sourcetest.NewGit(t)
	testRefs(t, g, g.URL, g.Secret())
}

func TestGitAsksForOneCommitWithoutLargeFiles(t *testing.T) {
	id := strings.Repeat("1", 40)
	line := id + " HEAD\x00shallow filter\n"
	req := must(requestsFor(strings.NewReader(fmt.Sprintf("%04x%s0000", len(line)+4, line)), id))[0]
	if got := fmt.Sprintf("%v %v %v", req.Wants, req.Depth, req.Filter); got != "["+id+"] 1 blob:limit=3145729" {
		t.Errorf("asked for %s", got)
	}
}

// inFrontOf serves a repository through a handler that may answer a request for a pack itself.
func inFrontOf(t *testing.T, g *sourcetest.Git, answers func(w http.ResponseWriter, request string) bool) string {
	backend := must(url.Parse(g.URL))
	backend.Path = ""
	proxy := httputil.NewSingleHostReverseProxy(backend)
	proxy.Transport = must(newTransport(dialer.DialContext, g.Secret(), func(*http.Request) error { return nil })).Transport
	host, _ := serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		request := string(must(io.ReadAll(r.Body)))
		r.Body = io.NopCloser(strings.NewReader(request))
		if request == "" || !answers(w, request) {
			proxy.ServeHTTP(w, r)
		}
	})
	return "https://" + host + "/templates.git"
}

func TestGitDoesWithoutARefusedFilter(t *testing.T) {
	g := sourcetest.NewGit(t)
	likeAzureDevOps(g)
	old := g.Commit("old", text{"a/main.tf": "#old", "b/main.tf": "", "b/big": strings.Repeat("a", templatefiles.MaxContent+1)})
	g.Commit("new", text{"a/main.tf": "#new"})

	for name, refuse := range map[string]func(http.ResponseWriter){
		"status": func(w http.ResponseWriter) { http.Error(w, "reply body", http.StatusBadRequest) },
		"line":   func(w http.ResponseWriter) { fmt.Fprint(w, "0013ERR reply body\n") },
		"hangup": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			location := inFrontOf(t, g, func(w http.ResponseWriter, request string) bool {
				if !strings.Contains(request, "deepen 1") {
					t.Errorf("asked for the whole history: %s", request)
				}
				filtered := strings.Contains(request, "blob:limit")
				if filtered {
					refuse(w)
				}
				return filtered
			})
			for ref, want := range (text{"main": "#new", old: "#old"}) {
				got, err := new(Fetcher).Git(t.Context(), Request{Location: location, Ref: ref, Path: "a", Secret: g.Secret()})
				if err != nil || string(got.Files["main.tf"].Data) != want {
					t.Fatalf("ref %s gave %+v, %v", ref, got, err)
				}
			}
			_, err := new(Fetcher).Git(t.Context(), Request{Location: location, Path: "b", Secret: g.Secret()})
			wantError(t, err, true, `3 MiB, which "b/big"`)
		})
	}
}

func TestGitAsksNoMoreOfAServerThatThrottles(t *testing.T) {
	g := sourcetest.NewGit(t)
	likeAzureDevOps(g)
	g.Commit("first", text{"main.tf": ""})
	var asked atomic.Int64
	location := inFrontOf(t, g, func(w http.ResponseWriter, _ string) bool {
		asked.Add(1)
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	_, err := new(Fetcher).Git(t.Context(), Request{Location: location, Secret: g.Secret()})
	if err == nil || asked.Load() != 1 {
		t.Errorf("asked %d times, and got the error %v", asked.Load(), err)
	}
}

func TestGitAsksOnceInAnInterval(t *testing.T) {
	g := sourcetest.NewGit(t)
	first := g.Commit("first", text{"a/main.tf": "#a", "b/main.tf": "#b"})
	f, pass := clocked()
	req := Request{Location: g.URL, Path: "a", Secret: g.Secret(), Interval: time.Minute}
	requests := func(when string, want int64) {
		t.Helper()
		if got := g.Requests.Swap(0); got != want {
			t.Errorf("%s: got %d requests, want %d", when, got, want)
		}
	}
	all := func() {
		var wg sync.WaitGroup
		for _, path := range []string{"a", "./a", "a/", "/a", "b", "missing"} {
			wg.Go(func() {
				req := req
				req.Path = path
				if _, err := f.Git(t.Context(), req); (err != nil) != (path == "missing") {
					t.Errorf("%s: %v", path, err)
				}
			})
		}
		wg.Wait()
	}
	all()
	requests("at first", 3)
	pass(time.Minute - 1)
	all()
	requests("within the interval", 0)
	pass(1)
	all()
	requests("after it", 1)

	before := must(f.Git(t.Context(), req))
	second := g.Commit("second", text{"b/main.tf": "#changed"})
	pass(time.Minute)
	if after := must(f.Git(t.Context(), req)); after.Revision != second || after.Digest != before.Digest {
		t.Errorf("a commit elsewhere gave %+v after %+v", after, before)
	}
	requests("after a commit", 3)

	for _, ref := range []string{"", first} {
		_, err := f.Git(t.Context(), Request{Location: g.URL, Ref: ref, Path: "a", Secret: map[string][]byte{"ca.crt": g.CA, "password": []byte("hunter2")}})
		wantError(t, err, false, "access is denied")
	}
	requests("with other credentials", 2)

	g.Down.Store(true)
	pass(time.Hour)
	for range 3 {
		_, err := f.Git(t.Context(), req)
		wantError(t, err, false, "answers with an error")
	}
	must(f.Git(t.Context(), Request{Location: g.URL, Ref: first, Path: "a", Secret: g.Secret()}))
	requests("while down", 1)
	g.Down.Store(false)
	pass(RetryAfter)
	must(f.Git(t.Context(), req))
	requests("when back", 1)
}

func TestGitRefusesURLs(t *testing.T) {
	f := &Fetcher{dial: fakeDial(t)}
	for _, location := range []string{
		"file:///repo", "/repo", "./repo", "repo", "git://a.test/r", "http://a.test/r", "ext::sh", "https:///r", "a.test:r",
		"https://u:hunter2@a.test/r", "ssh://u:hunter2@a.test/r", "u:hunter2@a.test:r", "https://a.test/r?hunter2",
		"https://a.test/a/../r", "https://a.test/a/%2e%2e/r", "git@a.test:-x", "git@a.test:a/../r",
	} {
		_, err := f.Git(t.Context(), Request{Location: location})
		wantError(t, err, true, "cannot use git.url")
	}
	_, err := f.Git(t.Context(), Request{Location: "https://a.test/r", Path: "a/../.."})
	wantError(t, err, true, "cannot use git.path")
}

func TestGitFailures(t *testing.T) {
	g := sourcetest.NewGit(t)
	get := func(location, path string, secret map[string][]byte) error {
		_, err := new(Fetcher).Git(t.Context(), Request{Location: location, Path: path, Secret: secret})
		return err
	}
	wantError(t, get(g.URL, "", g.Secret()), true, "default branch")
	wantError(t, get(g.URL+"x", "", g.Secret()), false, "cannot find git.url")
	wantError(t, get(g.URL, "", nil), false, "ca.crt")
	wantError(t, get(g.URL, "", map[string][]byte{"ca.crt": []byte("hunter2")}), true, "PEM")

	id := g.Commit("files", text{"a/main.tf": "", "b/main.tf": "", "c/main.tf": "", "c/big": strings.Repeat("a", maxObject+1)})
	g.Run("update-index", "--add", "--cacheinfo", "160000,"+id+",b/sub")
	g.Run("commit", "-m", "submodule")
	for _, filter := range []string{"false", "true"} {
		g.Run("config", "uploadpack.allowFilter", filter)
		wantError(t, get(g.URL, "a", g.Secret()), false, "")
		wantError(t, get(g.URL, "b", g.Secret()), true, "submodule")
		wantError(t, get(g.URL, "c", g.Secret()), true, `3 MiB, which "c/big"`)
	}

	host, secret := serveTLS(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reply body") })
	wantError(t, get("https://"+host+"/r", "", secret), false, "cannot find a Git server")
}

func TestGitRedirects(t *testing.T) {
	g := sourcetest.NewGit(t)
	g.Commit("first", text{"main.tf": ""})
	backend := must(url.Parse(g.URL))
	backend.Path = ""
	proxy := httputil.NewSingleHostReverseProxy(backend)
	proxy.Transport = must(newTransport(dialer.DialContext, g.Secret(), func(*http.Request) error { return nil })).Transport
	for _, c := range []struct{ from, to, err string }{
		{"/templates", "/templates.git", ""},
		{"/allowed", "/templates.git", "redirect"},
		{"/templates", g.URL, "redirect"},
	} {
		host, _ := serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
			if rest, ok := strings.CutPrefix(r.RequestURI, c.from+"/"); ok {
				http.Redirect(w, r, c.to+"/"+rest, http.StatusMovedPermanently)
				return
			}
			proxy.ServeHTTP(w, r)
		})
		_, err := new(Fetcher).Git(t.Context(), Request{Location: "https://" + host + c.from, Secret: g.Secret()})
		wantError(t, err, true, c.err)
	}
}

func TestACallerWhoLeavesSpoilsNothing(t *testing.T) {
	m := memo[int]{now: time.Now, capacity: 1 << 20}
	release := make(chan struct{})
	load := func(ctx context.Context) (int, int, error) { <-release; return 1, 0, ctx.Err() }
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := m.get(ctx, "key", freshness{interval: time.Hour}, load)
	wantError(t, gitFields.fill(explain(err)), false, "in time")
	close(release)
	must(m.get(t.Context(), "key", freshness{interval: time.Hour}, load))
}

func TestAMemoDropsWhatWasUsedLongestAgo(t *testing.T) {
	m := memo[int]{now: time.Now, capacity: 25_000}
	loaded := ""
	for _, key := range strings.Split("abacab", "") {
		must(m.get(t.Context(), key, freshness{forever: true}, func(context.Context) (int, int, error) {
			loaded += key
			return 0, 10_000, nil
		}))
	}
	if loaded != "abcb" {
		t.Errorf("loaded %s", loaded)
	}
}
