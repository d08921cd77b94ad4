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
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/hack/crossplane"
	command "github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/test/fixture"
)

var (
	more      = flag.String("inputs", "", "a folder of further manifests to render both ways")
	everyPass = flag.Bool("every-pass", false, "judge the passes between the first and the end state too")
	seeds     = flag.Int("seeds", 8, "how many random specs to render both ways")
)

// A recorder is our engine, and keeps what it was asked.
type recorder struct{ passes []engine.Request }

func (r *recorder) Render(ctx context.Context, req engine.Request) (*engine.Result, error) {
	r.passes = append(r.passes, req)
	return engine.InProcess{}.Render(ctx, req)
}

// judge runs one pass both ways.
func judge(t *testing.T, session *crossplane.Session, req engine.Request) string {
	got, gotErr := engine.InProcess{}.Render(t.Context(), req)
	want, wantErr := session.Render(t.Context(), req)
	if want != nil && len(want.Composed) > 0 {
		// The one normalisation: in a pass that changes no status, Crossplane's CLI lists resourceRefs in the order of its input.
		xr := req.View(want.Composite)
		xr.SetResourceReferences(slices.SortedFunc(slices.Values(xr.GetResourceReferences()), func(a, b corev1.ObjectReference) int {
			return strings.Compare(a.APIVersion+a.Kind+a.Name, b.APIVersion+b.Kind+b.Name)
		}))
	}
	return cmp.Diff([]any{want, fmt.Sprint(wantErr)}, []any{got, fmt.Sprint(gotErr)})
}

func newSession(t *testing.T) *crossplane.Session {
	t.Helper()
	session, err := crossplane.NewSession(cli, core)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

// compare returns how many passes were compared.
func compare(t *testing.T, session *crossplane.Session, v vars) (int, error) {
	path := func(p string) string {
		if p == "" || filepath.IsAbs(p) {
			return p
		}
		return filepath.Join(fixture.Root(), p)
	}
	cmd := &render.Cmd{Files: []string{path(v.xr)}, Converged: true, Observed: path(v.observed)}
	cmd.Composition, cmd.Required = path(v.composition), path(v.required)
	r, compared := &recorder{}, 0
	err := cmd.Run(t.Context(), &command.Env{Out: io.Discard, Err: io.Discard}, r)
	for i, req := range r.passes {
		// A pass of Crossplane's takes half a second, so by default only each composite's first and last are judged.
		within := func(j int) bool { return j >= 0 && j < len(r.passes) && manifest.Same(r.passes[j].XR, req.XR) }
		if !*everyPass && within(i-1) && within(i+1) {
			continue
		}
		compared++
		if diff := judge(t, session, req); diff != "" {
			t.Fatalf("pass %d: -Crossplane, +ours:\n%s", i+1, diff)
		}
	}
	return compared, err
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
		{"bootstrap: {}", "bootstrap: {adminUsers: [{username: a, email: a@example.com}]}, templates: [{name: t, files: {main.tf: x}}]"},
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
	cases := map[string]vars{
		"Paused": {xr: file(t, strings.Replace(controlPlane("{}"), "name: coder", `name: coder, annotations: {crossplane.io/paused: "true"}`, 1))},
	}
	for _, e := range examples(t) {
		cases[e.Name] = vars{xr: e.XR, composition: e.Composition, required: e.Required, observed: e.Observed}
	}
	for name, spec := range mistakes {
		cases[name] = vars{xr: file(t, controlPlane(spec))}
	}
	for seed := range *seeds {
		cases[fmt.Sprint("Seed", seed)] = vars{xr: file(t, randomManifest(seed))}
	}
	if *more != "" {
		entries, err := os.ReadDir(*more)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			cases["More/"+e.Name()] = vars{xr: filepath.Join(*more, e.Name())}
		}
	}
	for name, v := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			passes, err := compare(t, session, v)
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

// TestFunctionBinary renders as docs/render.md describes it: with the program of the function's package.
func TestFunctionBinary(t *testing.T) {
	t.Parallel()
	session, binary := newSession(t), filepath.Join(t.TempDir(), "function")
	if err := build(fixture.Root(), "./fn", binary); err != nil {
		t.Fatal(err)
	}
	if err := session.Serve(t.Context(), engine.FunctionName, binary, "--metrics-address="); err != nil {
		t.Fatal(err)
	}
	if passes, err := compare(t, session, vars{xr: quickstart}); err != nil || passes == 0 {
		t.Errorf("want an end state, got %v after %d passes", err, passes)
	}
}
