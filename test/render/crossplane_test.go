package render

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/hack/crossplane"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/test/fixture"
)

var (
	moreInputs = flag.String("inputs", "", "a folder of further manifests to render both ways")
	everyPass  = flag.Bool("every-pass", false, "judge the passes between the first and the end state too")
	seeds      = flag.Int("seeds", 8, "how many random specs to render both ways")
)

// A recorder is our engine, and keeps what it was asked. The passes of one composite follow each other.
type recorder struct {
	mutex  sync.Mutex
	passes []engine.Request
}

func (r *recorder) Render(ctx context.Context, req engine.Request) (*engine.Result, error) {
	// The index behind the request's view grows once the render has ended.
	kept := req
	kept.Required = engine.NewCluster(req.Required.All()...)

	r.mutex.Lock()
	r.passes = append(r.passes, kept)
	slices.SortStableFunc(r.passes, func(a, b engine.Request) int {
		return strings.Compare(manifest.Name(a.XR), manifest.Name(b.XR))
	})
	r.mutex.Unlock()
	return engine.InProcess{}.Render(ctx, req)
}

// firstOrLast reports whether a pass is the first of its composite, or the last.
func (r *recorder) firstOrLast(i int) bool {
	if i == 0 || i == len(r.passes)-1 {
		return true
	}
	xr := r.passes[i].XR
	return !manifest.Same(r.passes[i-1].XR, xr) || !manifest.Same(r.passes[i+1].XR, xr)
}

// diffPass runs one pass through both engines, and returns how their results or their errors differ.
func diffPass(t *testing.T, session *crossplane.Session, req engine.Request) string {
	got, gotErr := engine.InProcess{}.Render(t.Context(), req)
	want, wantErr := session.Render(t.Context(), req)
	if want != nil && len(want.Composed) > 0 {
		sortReferences(req, want.Composite)
	}
	return cmp.Diff([]any{want, fmt.Sprint(wantErr)}, []any{got, fmt.Sprint(gotErr)})
}

// sortReferences is the one correction of Crossplane's result. In a pass that changes no status, its CLI lists the
// resourceRefs in the order of its input.
func sortReferences(req engine.Request, xr *manifest.Object) {
	refs := req.View(xr).GetResourceReferences()
	slices.SortFunc(refs, func(a, b corev1.ObjectReference) int {
		return strings.Compare(a.APIVersion+a.Kind+a.Name, b.APIVersion+b.Kind+b.Name)
	})
	req.View(xr).SetResourceReferences(refs)
}

func newSession(t *testing.T) *crossplane.Session {
	t.Helper()
	session, err := crossplane.NewSession(crossplaneCLI, crossplaneCore)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

// compareEngines converges an input with our engine, and fails the test if Crossplane differs in one of the passes. It
// returns how many passes were compared, and the error with which the render ended.
func compareEngines(t *testing.T, session *crossplane.Session, args invocation) (compared int, renderErr error) {
	cmd := &render.Cmd{
		Files:     []string{absolute(args.xr)},
		Converged: true,
		Observed:  absolute(args.observed),
		Flags:     render.Flags{Composition: absolute(args.composition), Required: absolute(args.required)},
	}
	ours := &recorder{}
	renderErr = cmd.Run(t.Context(), &cli.Env{Out: io.Discard, Err: io.Discard}, ours)

	for i, req := range ours.passes {
		// A pass of Crossplane's takes half a second, so most are left out unless they are asked for.
		if !*everyPass && !ours.firstOrLast(i) {
			continue
		}
		compared++
		if diff := diffPass(t, session, req); diff != "" {
			t.Fatalf("pass %d: -Crossplane, +ours:\n%s", i+1, diff)
		}
	}
	return compared, renderErr
}

// absolute resolves a path of an invocation, for a render in this process.
func absolute(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(fixture.Root(), path)
}

// mistakes are specs that people have got wrong, and that pass the schema.
var mistakes = map[string]string{
	"URLWithPath":        `{accessURL: "https://example.com/coder"}`,
	"TagForImage":        `{image: v2.34.1}`,
	"WildcardWithScheme": `{expose: {ingress: {host: a.example.com}}, extraEnv: [{name: CODER_WILDCARD_ACCESS_URL, value: "https://*.example.com"}]}`,
	"NoOwner":            `{expose: {ingress: {host: a.example.com, wildcardHost: "*.example.com", tls: {issuerRef: {name: ca}}}}}`,
	"AboveDefaultLimit":  `{crossplane: {` + production + `}, resources: {requests: {memory: 16Gi}}}`,
	"AdminGroups":        `{oidc: {issuerURL: "https://id.example.com", clientID: a, clientSecretRef: {name: a}}, bootstrap: {adminGroups: [ops]}}`,
}

// randomManifest picks at most one way to write each part of a spec.
func randomManifest(seed int) string {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	var spec []string
	for _, ways := range [][]string{
		{"replicas: 0", "replicas: 3", "suspended: true"},
		{`image: "ghcr.io/coder/coder:v2.31.4"`, `image: "example.com/coder:latest"`},
		{"bootstrap: {}", "bootstrap: {adminUsers: [{username: a, email: a@example.com}]}, templates: [{name: t, files: {main.tf: '# Empty.'}}]"},
		{"service: {type: LoadBalancer}", "expose: {ingress: {host: a.example.com}}", "expose: {gateway: {host: a.example.com, parentRefs: [{name: g}]}}"},
		{"tls: {issuerRef: {name: ca}}", "tls: {secretNames: [own]}"},
		{"database: {instances: 2, deletionPolicy: Delete}", "database: {backup: {volumeSnapshot: {}}}", "envFrom: [{secretRef: {name: own-env}}]"},
		{"metrics: {enabled: true}", "resources: {requests: {cpu: 1}}", "volumes: [{name: v, emptyDir: {}}]"},
	} {
		if i := r.IntN(2 * len(ways)); i < len(ways) {
			spec = append(spec, ways[i])
		}
	}
	kind := []string{"CoderControlPlane", "CoderControlPlaneClaim"}[r.IntN(2)]
	name := []string{"coder", "1.a", strings.Repeat("a", 63)}[r.IntN(3)]
	return strings.Replace(resource(kind, "{"+strings.Join(spec, ", ")+"}"), "name: coder", "name: "+name, 1)
}

func TestEqualsCrossplane(t *testing.T) {
	t.Parallel()
	session := newSession(t)
	cases := map[string]invocation{
		"Paused": {xr: file(t, strings.Replace(controlPlane("{}"), "name: coder", `name: coder, annotations: {crossplane.io/paused: "true"}`, 1))},
	}
	for _, e := range examples(t) {
		cases[e.Name] = invocation{xr: e.XR, composition: e.Composition, required: e.Required, observed: e.Observed}
	}
	for name, spec := range mistakes {
		cases[name] = invocation{xr: file(t, controlPlane(spec))}
	}
	for seed := range *seeds {
		cases[fmt.Sprint("Seed", seed)] = invocation{xr: file(t, randomManifest(seed))}
	}
	if *moreInputs != "" {
		entries, err := os.ReadDir(*moreInputs)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			cases["More/"+e.Name()] = invocation{xr: filepath.Join(*moreInputs, e.Name())}
		}
	}
	for name, args := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			passes, err := compareEngines(t, session, args)
			t.Logf("%d passes are equal, and end with the error %v", passes, err)
			if passes == 0 && !strings.HasPrefix(name, "More/") {
				t.Error("it is refused before any engine runs, so nothing was compared")
			}
		})
	}
}

func TestClaimEqualsCrossplane(t *testing.T) {
	t.Parallel()
	marked := strings.Replace(resource("CoderControlPlaneClaim", "{replicas: 2}"), "name: coder",
		"name: coder, generation: 3, labels: {a: b, crossplane.io/composite: c}, annotations: {d: e}", 1)
	claims, err := manifest.Parse([]byte(marked))
	if err != nil {
		t.Fatal(err)
	}
	want, err := newSession(t).CompositeFor(t.Context(), claims[0], "XCoderControlPlane", "coder-abcde")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, engine.CompositeFor(claims[0], "XCoderControlPlane", "coder-abcde")); diff != "" {
		t.Errorf("-Crossplane, +ours:\n%s", diff)
	}
}

// TestFunctionBinary renders as docs/reference/command.md describes it: with the program of the function's package.
func TestFunctionBinary(t *testing.T) {
	t.Parallel()
	session := newSession(t)
	binary := filepath.Join(t.TempDir(), "function")
	if err := build(fixture.Root(), "./fn", binary); err != nil {
		t.Fatal(err)
	}
	if err := session.Serve(t.Context(), engine.FunctionName, binary, "--metrics-address="); err != nil {
		t.Fatal(err)
	}
	if passes, err := compareEngines(t, session, invocation{xr: quickstart}); err != nil || passes == 0 {
		t.Errorf("want an end state, got %v after %d passes", err, passes)
	}
}
