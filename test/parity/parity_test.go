// Package parity holds the function to Coder's Helm charts: real Helm renders some values, the
// function renders their import, and all that differs must be on the list of differences.
//
// parity_test.go renders both sides, and sources_test.go has the Secrets and ConfigMaps that the values name.
// facts_test.go flattens the objects of each side into lines of path=value. differences_test.go lists the lines that
// may be on one side only.
package parity

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/helm"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/parity/chart"
)

// Neither is "coder", so that nothing is right by chance.
const release, namespace = "team", "platform"

// refused are the charts' own test values that Helm must refuse.
var refused = []string{"provisionerd_key_tags", "provisionerd_no_psk_or_key", "provisionerd_psk_and_key"}

type testCase struct {
	*renderer

	name, file string
}

// cases returns each chart's own test values and ours, at each version. A file may start with "# since: VERSION".
func cases(t *testing.T) (all []testCase) {
	t.Helper()
	for _, r := range renderers(t) {
		theirs, _ := filepath.Glob(filepath.Join(r.dir, "tests", "testdata", "*.yaml"))
		ours, _ := filepath.Glob(filepath.Join("testdata", r.folder, "*.yaml"))
		if len(theirs) == 0 || len(ours) == 0 {
			t.Fatalf("%s: want test values, got %d of the chart and %d of ours", r, len(theirs), len(ours))
		}
		for _, file := range slices.Concat(theirs, ours) {
			content, err := os.ReadFile(file)
			must(t, err)
			var since string
			_, _ = fmt.Sscanf(string(content), "# since: %s", &since)
			name := strings.TrimSuffix(filepath.Base(file), ".yaml")
			if semver.Compare(since, r.version) <= 0 && !slices.Contains(refused, name) {
				all = append(all, testCase{r, name, file})
			}
		}
	}
	return all
}

func TestParity(t *testing.T) {
	all := cases(t)
	var mu sync.Mutex
	ran := 0
	used := sets.New[string]()
	// A difference can be called unused only if no -run has left cases out.
	t.Cleanup(func() {
		for _, d := range differences {
			for _, line := range d.lines {
				if ran == len(all) && !used.Has(line) {
					t.Errorf("%s: no case differs by %s: remove it, here and in docs/reference/helm.md", d.name, line)
				}
			}
		}
	})

	for _, r := range all {
		t.Run(r.String()+"/"+r.name, func(t *testing.T) {
			t.Parallel()
			values := r.runnable(t)
			installed := r.helm(t, values)
			chartFacts, ourFacts := facts(t, installed), facts(t, r.function(t, values, installed))

			mu.Lock()
			defer mu.Unlock()
			ran++
			for sign, only := range map[string]sets.Set[string]{"-": chartFacts.Difference(ourFacts), "+": ourFacts.Difference(chartFacts)} {
				for _, fact := range sets.List(only) {
					if line := r.allowedBy(sign + fact); line != "" {
						used.Insert(line)
					} else {
						t.Errorf("-chart, +function: %s%s", sign, fact)
					}
				}
			}
			// A function that waits keeps the pods that it adopted, and would then seem to agree in all.
			if !slices.ContainsFunc(sets.List(ourFacts), func(fact string) bool { return strings.Contains(fact, "coder.com/template-hash") }) {
				t.Error("the function has not described the pods itself")
			}
		})
	}
}

// allowedBy returns the line of the list that allows a difference, or "".
func (c testCase) allowedBy(fact string) string {
	for _, d := range differences {
		applies := d.only == nil || slices.Contains(d.only, c.name) || slices.Contains(d.only, c.folder)
		for _, line := range d.lines {
			if applies && c.name != d.except && patterns()[line].MatchString(fact) {
				return line
			}
		}
	}
	return ""
}

var patterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	all := map[string]*regexp.Regexp{}
	for _, d := range differences {
		for _, line := range d.lines {
			all[line] = regexp.MustCompile("^(" + line + ")$")
		}
	}
	return all
})

// Helm stores a chart's defaults with a release, and `helm get values --all` prints them.
func TestChartDefaults(t *testing.T) {
	for _, r := range renderers(t) {
		t.Run(r.String(), func(t *testing.T) {
			content, err := os.ReadFile(filepath.Join(r.dir, "values.yaml"))
			must(t, err)
			want, got := r.imported(t, []byte("coder: {replicaCount: 1}")), r.imported(t, content)
			if diff := cmp.Diff(want.Notes, got.Notes); diff != "" {
				t.Errorf("The chart's values.yaml must have no key that is unknown: -want, +got:\n%s", diff)
			}
		})
	}
}

func TestDocsListEachDifference(t *testing.T) {
	doc, err := os.ReadFile(filepath.Join(fixture.Root(), "docs", "reference", "helm.md"))
	must(t, err)
	var want, got []string
	for _, d := range differences {
		want = append(want, d.name)
	}
	for _, row := range regexp.MustCompile(`(?m)^\| \*\*(.*?)\*\* \|`).FindAllSubmatch(doc, -1) {
		got = append(got, string(row[1]))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the rows in docs/reference/helm.md: -want, +got:\n%s", diff)
	}
}

// runnable returns values with a database, without which there is nothing to adopt. Empty ones get
// the tag that the chart demands of a checkout.
func (c testCase) runnable(t *testing.T) []byte {
	t.Helper()
	content, err := os.ReadFile(c.file)
	must(t, err)
	if len(content) == 0 {
		content = []byte(`coder: {image: {tag: v2.30.0}}`)
	}
	var values map[string]any
	must(t, yaml.Unmarshal(content, &values))
	if coder := values["coder"].(map[string]any); c.folder == chart.Server && coder["workspaceProxy"] != true {
		env, _ := coder["env"].([]any)
		coder["env"] = append(env, map[string]any{"name": "CODER_PG_CONNECTION_URL", "value": "postgres://db.example.com/coder"})
	}
	content, err = yaml.Marshal(values)
	must(t, err)
	return content
}

// A renderer has one chart at one version.
type renderer struct {
	binary, folder, version, dir string
	// sources are the Secrets and ConfigMaps that the values name.
	sources []*manifest.Object
}

func (r *renderer) String() string { return r.version + "/" + r.folder }

func renderers(t *testing.T) (all []*renderer) {
	t.Helper()
	binary, err := fixture.Tool("HELM")
	must(t, err)
	versions, err := chart.Versions()
	must(t, err)
	for _, version := range versions {
		for _, folder := range []string{chart.Server, chart.Provisioner} {
			r := &renderer{binary: binary, folder: folder, version: version, dir: t.TempDir(), sources: sources(t)}
			must(t, chart.CopyAt(r.dir, folder, version))
			all = append(all, r)
		}
	}
	return all
}

func (r *renderer) imported(t *testing.T, values []byte) *helm.Result {
	t.Helper()
	releases, err := helm.Read(helm.File{Content: values})
	must(t, err)
	// Most test values would suit either chart.
	releases[0].Chart = map[string]string{chart.Server: helm.ChartServer, chart.Provisioner: helm.ChartProvisioner}[r.folder]
	res, err := helm.Import(t.Context(), releases, namespace)
	must(t, err)
	return res
}

func (r *renderer) helm(t *testing.T, values []byte) []*manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(run(t, values, r.binary, "template", release, r.dir, "--namespace", namespace, "--values", "-"))
	must(t, err)
	return objects
}

// function returns what exists once the import of the values is applied beside the release.
func (r *renderer) function(t *testing.T, values []byte, installed []*manifest.Object) []*manifest.Object {
	t.Helper()
	imported := r.imported(t, values)
	if imported.Objects[0].GetKind() != v1alpha1.KindControlPlane {
		installed = nil // Its release is uninstalled first.
	}

	var all []*manifest.Object
	for _, o := range imported.Objects {
		if !admission.Ours(o) {
			all = append(all, o)
			continue
		}
		def, err := admission.Define(o.GetKind())
		must(t, err)
		must(t, def.Admit(t.Context(), o))
		found, err := manifest.Read(filepath.Join(fixture.Root(), "compositions", "default", strings.ToLower(o.GetKind())+".yaml"))
		must(t, err)
		composition := &xpextv1.Composition{}
		must(t, manifest.Decode(found[0], composition))

		req := engine.Request{XR: o, XRD: def.XRD, Composition: composition, Required: engine.NewCluster(r.sources...).With(installed...)}
		res, err := engine.InProcess{}.Render(t.Context(), req)
		must(t, err)
		// The pass that adopts changes no pod, and the one that makes a Role doesn't bind it.
		req.Observed, req.Required = res.Composed, engine.NewCluster(r.sources...)
		res, err = engine.InProcess{}.Render(t.Context(), req)
		must(t, err)
		all = append(all, res.Composed...)
	}
	return all
}

func run(t *testing.T, stdin []byte, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("cannot run %s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
