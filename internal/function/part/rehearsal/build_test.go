package rehearsal

import (
	"encoding/json"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/test/table"
)

// built returns the pod template of a rehearsal of a server's template.
func built(t *testing.T, template string, rehearsal Rehearsal) corev1.PodTemplateSpec {
	t.Helper()
	rehearsal.Name = "coder-preflight-id"
	rehearsal.Template = table.Parse[corev1.PodTemplateSpec](t, template)
	rehearsal.Server = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "adopted"}}

	all := Build(Spec{Workload: workload.Server.Spec(table.XR, &v1alpha1.Workload{})}, rehearsal)
	table.Check(t, "The server's own template should be left alone.", table.Parse[corev1.PodTemplateSpec](t, template), rehearsal.Template)
	return all[len(all)-1].Object.(*appsv1.Deployment).Spec.Template
}

func TestBuildServesNobody(t *testing.T) {
	got := built(t, `{metadata: {labels: {app: adopted, team: a}}, spec: {containers: [{name: coder,
		ports: [{name: http, containerPort: 3000}], lifecycle: {postStart: {exec: {command: [notify]}}}}]}}`, Rehearsal{})

	labels := map[string]string{"app": "adopted-preflight", "team": "a", "coder.com/deployment": "coder-preflight-id"}
	table.Check(t, "The Service should not select it.", labels, got.Labels)
	table.Check(t, "Nor should any other send to it.", []corev1.PodReadinessGate{{ConditionType: conditionNever}}, got.Spec.ReadinessGates)
	table.Check(t, "No hook should run.", nil, got.Spec.Containers[0].Lifecycle)
	table.Check(t, "The check should ask on Coder's port.", true, strings.Contains(asJSON(t, got.Spec.Containers[1].Env), `"PORT","value":"3000"`))
}

func TestBuildHidesTheOriginal(t *testing.T) {
	original := Original{Variables: map[string]string{"PGHOST": "real-host", "PGPASSWORD": "real-password"}}
	got := built(t, `spec: {containers: [{name: coder, args: [server, --postgres-url, 'postgres://real-host'],
		env: [{name: CODER_PG_CONNECTION_URL, valueFrom: {secretKeyRef: {name: real-secret, key: uri}}}]}]}`, Rehearsal{Original: original})

	table.Check(t, "The pod should have no word of the real database.", false, strings.Contains(asJSON(t, got), "real-"))
	for _, container := range append(got.Spec.InitContainers, got.Spec.Containers...) {
		table.Check(t, container.Name+" should get its credentials only if it copies.", container.Name == containerCopy, container.EnvFrom != nil)
	}
}

func TestBuildPlacement(t *testing.T) {
	got := built(t, `{metadata: {labels: {team: a}}, spec: {containers: [{name: coder}],
		volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], topologySpreadConstraints: [{maxSkew: 1}],
		affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
			{labelSelector: {matchLabels: {team: a}}}, {labelSelector: {matchLabels: {team: b}}}]}}}}`, Rehearsal{})

	want := table.Parse[corev1.PodSpec](t, `{
		topologySpreadConstraints: [{maxSkew: 1, labelSelector: {matchLabels: {coder.com/deployment: coder-preflight-id}}}],
		affinity: {
			podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {team: b}}}]},
			podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
				{weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: adopted}}}}]}}}`)
	placement := corev1.PodSpec{TopologySpreadConstraints: got.Spec.TopologySpreadConstraints, Affinity: got.Spec.Affinity}
	table.Check(t, "The old pod should not keep it out, and should share its claim's node.", want, placement)
}

func TestBuildUser(t *testing.T) {
	type ids struct{ User, VolumeGroup *int64 }
	for reason, tc := range map[string]struct {
		context string
		assigns bool
		want    ids
	}{
		"PostgreSQL should run as Coder's user.":    {"{runAsUser: 7}", false, ids{new(int64(7)), new(fallbackID)}},
		"But not as root.":                          {"{runAsUser: 0}", false, ids{new(fallbackID), new(fallbackID)}},
		"It must be able to write to a new volume.": {"{}", false, ids{new(fallbackID), new(fallbackID)}},
		"OpenShift should be left to choose.":       {"{}", true, ids{}},
	} {
		pod := built(t, "spec: {securityContext: {}, containers: [{name: coder, securityContext: "+tc.context+"}]}", Rehearsal{AssignsUsers: tc.assigns}).Spec
		table.Check(t, reason, tc.want, ids{pod.InitContainers[1].SecurityContext.RunAsUser, pod.SecurityContext.FSGroup})
	}
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSidecars(t *testing.T) {
	const pod = "initContainers: [{name: once}, {name: proxy, restartPolicy: Always}, {name: tunnel, restartPolicy: Always}]"
	for reason, tc := range map[string]struct{ settings, host, want string }{
		"A sidecar may be a tunnel, which would bring people to the copy.": {"", "db.example.com", "once"},
		"The way to the database may need any of them.":                    {"", "127.0.0.1", "once proxy tunnel"},
		"The user knows which.":                                            {"sidecars: [proxy]", "127.0.0.1", "once proxy"},
	} {
		spec := table.Parse[corev1.PodSpec](t, pod)
		original := Original{Variables: map[string]string{"PGHOST": tc.host}}
		leaveOutSidecars(Spec{Rehearsal: table.Parse[v1alpha1.Rehearsal](t, tc.settings)}, original, &spec)
		var kept []string
		for _, container := range spec.InitContainers {
			kept = append(kept, container.Name)
		}
		table.Check(t, reason, tc.want, strings.Join(kept, " "))
	}
}
