package controlplane

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/dump"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/test/table"
)

// A fakeCluster holds the objects of the last plan, each as its controller leaves it when all goes well.
type fakeCluster map[string]observed.Resource

const healthyStatus = `{
	"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1, "readyInstances": 1,
	"conditions": [{"type": "Ready", "status": "True"}]
}`

func (c fakeCluster) apply(t *testing.T, objects plan.Objects) {
	t.Helper()
	for key, composed := range objects.ByKey {
		if composed.Object == nil {
			continue
		}
		data, err := json.Marshal(composed.Object)
		if err != nil {
			t.Fatal(err)
		}
		decode := func(into any) error {
			return cmp.Or(json.Unmarshal(data, into), json.Unmarshal([]byte(`{"status":`+healthyStatus+`}`), into))
		}
		c[key] = observed.Resource{TypeMeta: k8s.TypeOf(composed.Object), Name: composed.Object.GetName(), Decode: decode}
	}
}

// fetch finds the Secret of the database, and nothing else that isn't composed.
func (fakeCluster) fetch(selector observed.Selector) ([]observed.Resource, bool) {
	if selector.Kind != k8s.Secrets.Kind || selector.Name != "coder-db-app" {
		return nil, true
	}
	decode := func(into any) error {
		into.(*corev1.Secret).Data = map[string][]byte{"uri": []byte("postgres://coder-db-rw/coder")}
		return nil
	}
	return []observed.Resource{{TypeMeta: k8s.Secrets.TypeMeta, Name: selector.Name, Decode: decode}}, true
}

// TestStagesChangeNoInput takes a control plane through its first start, an edit of its database, an upgrade and a move
// that freezes it. Facts and decisions hold pointers and maps, so only a look at all that they reach can tell.
func TestStagesChangeNoInput(t *testing.T) {
	const (
		common = "bootstrap: {adminUsers: [{username: ann}]}, expose: {ingress: {host: a.test}}, "
		backup = "backup: {volumeSnapshot: {}, verify: true}"
	)
	cluster := fakeCluster{}
	seen := map[string]bool{}

	for _, text := range []string{
		"image: 'coder:v2.34.18', database: {" + backup + "}",
		"image: 'coder:v2.34.18', database: {parameters: {work_mem: 8MB}, " + backup + "}",
		"image: 'coder:v2.35.2', database: {parameters: {work_mem: 8MB}, " + backup + "}",
		"image: 'coder:v2.35.2', extraEnv: [{name: CODER_PG_CONNECTION_URL, value: 'postgres://other/coder'}]",
	} {
		for range 7 {
			in := request{
				Composite: table.XR,
				Spec:      table.Parse[v1alpha1.CoderControlPlaneSpec](t, "{"+common+text+"}"),
				UserSet:   func(...string) bool { return false },
			}
			state := observed.New(table.XR, maps.Clone(cluster), cluster.fetch)
			spec, facts := observe(state, newSpec(in), status{})
			factsBefore := dump.ForHash([]any{spec, facts})

			decision, err := decide(spec, facts)
			if err != nil {
				t.Fatal(err)
			}
			decisionBefore := dump.ForHash(decision)

			objects := state.Compare(build(spec, decision))
			report(spec, facts, decision, objects)
			table.Check(t, "No stage should change the spec or the facts.", factsBefore, dump.ForHash([]any{spec, facts}))
			table.Check(t, "No stage should change the decision.", decisionBefore, dump.ForHash(decision))

			cluster.apply(t, objects)
			for name, applies := range map[string]bool{
				"bootstrapped": decision.database.Record.Bootstrapped,
				"frozen":       decision.frozen(),
				"held":         decision.held.forOldPods,
				"trial":        decision.database.Trial != nil,
			} {
				if applies {
					seen[name] = true
				}
			}
		}
	}
	want := []string{"bootstrapped", "frozen", "held", "trial"}
	table.Check(t, "The passes should reach each of these states.", want, slices.Sorted(maps.Keys(seen)))
}
