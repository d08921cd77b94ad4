// Package monitoring tests the alerts that are rendered, and the dashboard, with promtool.
//
// promtool_test.go renders manifests, and writes and runs promtool's unit tests. alerts_test.go describes the metrics
// of a healthy control plane, and for each alert the changes to them that must and must not fire it.
package monitoring

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/test/fixture"
)

// start is the time of each series' first sample. The others follow every 5 minutes.
const start = 1_800_000_000

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	must(t, err)
	path := filepath.Join(t.TempDir(), "file.json")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	path, err := fixture.Tool("PROMTOOL")
	must(t, err)
	if out, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, out)
	}
}

type objects []*manifest.Object

func rendered(t *testing.T, converged bool, manifests string) objects {
	t.Helper()
	var out bytes.Buffer
	cmd := render.Cmd{Files: []string{"-"}, Converged: converged, Output: cli.YAML}
	must(t, cmd.Run(t.Context(), &cli.Env{In: strings.NewReader(manifests), Out: &out, Err: io.Discard}, engine.InProcess{}))
	all, err := manifest.Parse(out.Bytes())
	must(t, err)
	return all
}

// ruleFiles writes each PrometheusRule as the operator would.
func (all objects) ruleFiles(t *testing.T) (paths []string) {
	for _, o := range all {
		if o.GetKind() == "PrometheusRule" {
			paths = append(paths, write(t, o.Object["spec"]))
		}
	}
	return paths
}

type unitTest struct {
	Name     string   `json:"name"`
	Start    int64    `json:"start_timestamp"`
	Interval string   `json:"interval"`
	Series   []series `json:"input_series"`
	Queries  []query  `json:"promql_expr_test"`
}

type series struct {
	Series string `json:"series"`
	Values string `json:"values"`
}

type query struct {
	Expr string   `json:"expr"`
	At   string   `json:"eval_time"`
	Want []sample `json:"exp_samples"`
}

type sample struct {
	Labels string `json:"labels"`
	Value  int    `json:"value"`
}

type alert struct{ alert, namespace, name string }

// firing expects these alerts at a time, and no other.
func firing(reason, at string, input []series, want ...alert) unitTest {
	q := query{Expr: `group by (alertname, namespace, name) (ALERTS{alertstate="firing"})`, At: at}
	for _, a := range want {
		q.Want = append(q.Want, sample{fmt.Sprintf("{alertname=%q, namespace=%q, name=%q}", a.alert, a.namespace, a.name), 1})
	}
	return unitTest{Name: reason, Start: start, Interval: "5m", Series: input, Queries: []query{q}}
}

func run(t *testing.T, all objects, tests ...unitTest) {
	t.Helper()
	promtool(t, "test", "rules", write(t, struct {
		Files    []string   `json:"rule_files"`
		Interval string     `json:"evaluation_interval"`
		Tests    []unitTest `json:"tests"`
	}{all.ruleFiles(t), "5m", tests}))
}

func TestDashboard(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(fixture.Root(), "package", "monitoring", "dashboard.json"))
	must(t, err)
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	must(t, json.Unmarshal(data, &dashboard))
	if len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panel")
	}

	// Each query must parse, and find something in a fleet where much is wrong.
	input := newPlane(t, "team", "coder", objectStore).series(metrics{
		`coderd_api_active_users_duration_hour{PODS}`:                                         "3x60",
		`coderd_api_requests_processed_total{PODS, code="500"}`:                               "0+1x60",
		`coderd_api_request_latencies_seconds_bucket{PODS, le="+Inf"}`:                        "0+1x60",
		`crossplane_managed_resource_exists{gvk="coder.m.crossplane.io/v1alpha1, Kind=User"}`: "2x60",
		`crossplane_managed_resource_ready{gvk="coder.m.crossplane.io/v1alpha1, Kind=User"}`:  "1x60",
		`ALERTS{namespace="team", alertname="CoderDown", alertstate="firing"}`:                "1x60",
	})
	test := unitTest{Name: "dashboard", Start: start, Interval: "5m", Series: input}
	variables := strings.NewReplacer("$namespace", "team", "$__rate_interval", "15m")
	for _, p := range dashboard.Panels {
		for _, target := range p.Targets {
			test.Queries = append(test.Queries, query{"group(" + variables.Replace(target.Expr) + ")", "1h", []sample{{"{}", 1}}})
		}
	}
	run(t, nil, test)
}
