package workload

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/test/table"
)

var update = flag.Bool("update", false, "rewrite what is built in testdata/fields.yaml")

func specOf(t *testing.T, text string) Spec {
	t.Helper()
	return Server.Spec(table.XR, new(table.Parse[v1alpha1.Workload](t, text)))
}

// TestFields follows each field that workloads share to its place.
func TestFields(t *testing.T) {
	const path, separator = "testdata/fields.yaml", "---\n"
	golden, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	input, _, _ := strings.Cut(string(golden), separator)
	s := specOf(t, input)
	for field, value := range reflect.ValueOf(*s.Workload).Fields() {
		if value.IsZero() {
			t.Errorf("%s sets no %s: add it there, and run go test -update", path, field.Name)
		}
	}

	f := &Facts{
		Env:     env.Read(corev1.Container{Args: s.ExtraArgs, Env: s.ExtraEnv}, nil),
		Sources: env.Facts{{Name: "authority"}: {Data: map[string]string{"ca": "pem"}}},
	}
	got := input
	for _, d := range Build(s, decide(s, f, Additions{Image: s.Image}, nil)) {
		data, err := yaml.Marshal(d.Object)
		if err != nil {
			t.Fatal(err)
		}
		got += separator + string(data)
	}
	if !*update {
		table.Check(t, "If this is intended, run go test -update.", string(golden), got)
	} else if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestBuild(t *testing.T) {
	for name, tc := range map[string]struct {
		reason, spec string
		rollout      rollout.Rollout
		want         string
	}{
		"Default":    {reason: "One pod needs no budget.", want: "ServiceAccount Deployment"},
		"OwnAccount": {reason: "It is the user's.", spec: "serviceAccount: {disableCreate: true}", want: "Deployment"},
		"Metrics":    {reason: "A monitor needs a CRD.", spec: "metrics: {enabled: true}", want: "ServiceAccount Service Deployment"},
		"Frozen":     {reason: "All stays.", rollout: rollout.Rollout{Effect: rollout.Freeze}, want: "none"},
		"FrozenAndStopped": {
			reason:  "Only the replicas change.",
			rollout: rollout.Rollout{Effect: rollout.Freeze, Stopped: true}, want: "Deployment",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := specOf(t, tc.spec)
			d := &Decision{Rollout: tc.rollout, Selector: selectorOf(s, &Facts{})}
			table.Check(t, tc.reason, tc.want, table.Kinds(Build(s, d)))
		})
	}
}

func TestDeploymentSpec(t *testing.T) {
	const rolling = "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
	const wanted, current = "template: {metadata: {name: wanted}}", "template: {metadata: {name: current}}"
	for name, tc := range map[string]struct {
		rollout     rollout.Rollout
		canRecreate bool
		want        []string
	}{
		"Runs":           {want: []string{"replicas: 3", rolling, wanted}},
		"Paused":         {rollout: rollout.Rollout{Paused: true}, want: []string{"replicas: 3, paused: true", rolling, wanted}},
		"Stopped":        {rollout: rollout.Rollout{Stopped: true}, want: []string{"replicas: 0", rolling, wanted}},
		"KeepsPods":      {rollout: rollout.Rollout{KeepPods: true}, want: []string{"replicas: 3", rolling, current}},
		"Recreates":      {rollout.Rollout{Recreate: true}, true, []string{"replicas: 3, strategy: {type: Recreate}", wanted}},
		"CannotRecreate": {rollout.Rollout{Recreate: true}, false, []string{"replicas: 3", rolling, wanted}},
	} {
		t.Run(name, func(t *testing.T) {
			d := &Decision{CanRecreate: tc.canRecreate}
			d.Template.Name = "wanted"
			d.Current.Template.Name = "current"
			want := table.Parse[appsv1.DeploymentSpec](t, "{"+strings.Join(tc.want, ", ")+"}")
			table.Check(t, "The Deployment should follow the rollout.", want, deploymentSpec(specOf(t, "replicas: 3"), d, tc.rollout))
		})
	}
}

func TestSecurityContext(t *testing.T) {
	const seccomp, dropped = "seccompProfile: {type: RuntimeDefault}", "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}"
	for name, tc := range map[string]struct{ reason, spec, want string }{
		"Default": {"It should be restricted.", "", "runAsUser: 1000, runAsGroup: 1000, runAsNonRoot: true, " + dropped},
		"Empty":   {"The user ID should be the cluster's to pick.", "securityContext: {}", "runAsNonRoot: true, " + dropped},
		"Root":    {"The pod's user should count.", "podSecurityContext: {runAsUser: 0}", "runAsNonRoot: false, " + dropped},
		"Privileged": {
			"Kubernetes refuses it together with no escalation.", "securityContext: {privileged: true}",
			"privileged: true, runAsNonRoot: true",
		},
		"Capability": {
			"The others should still be dropped.", "securityContext: {capabilities: {add: [KILL]}}",
			"runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {add: [KILL], drop: [ALL]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := table.Parse[*corev1.SecurityContext](t, "{"+seccomp+", "+tc.want+"}")
			table.Check(t, tc.reason, want, securityContext(specOf(t, tc.spec)))
		})
	}
}
