package workload

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/test/table"
)

func TestDiagnose(t *testing.T) {
	const crashing = "containerStatuses: [{restartCount: 2, state: {running: {}}}]"
	for name, tc := range map[string]struct {
		pod, deployment string
		old             bool
		want            string
	}{
		"Starting":           {pod: "containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]", want: "none"},
		"NoImage":            {pod: "initContainerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]", want: "ImagePullFailed"},
		"NoConfig":           {pod: "containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError}}}]", want: "RolloutStuck"},
		"Crashing":           {pod: crashing, want: "CrashLooping"},
		"HangsAfterARestart": {pod: "containerStatuses: [{restartCount: 2, started: true, state: {running: {}}}]", want: "none"},
		"OldPodCrashes":      {pod: crashing, old: true, want: "none"},
		"NoNode":             {pod: "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]", want: "Unschedulable"},
		"Refused":            {deployment: "status: {conditions: [{type: ReplicaFailure, status: 'True'}]}", want: "RolloutStuck"},
		"Deadline":           {deployment: "status: {conditions: [{type: Progressing, status: 'False'}]}", want: "RolloutStuck"},
		"BeforeAnEdit": {
			deployment: "{metadata: {generation: 1}, status: {conditions: [{type: Progressing, status: 'False'}]}}", want: "none",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := &Facts{
				Deployment: table.Parse[appsv1.Deployment](t, tc.deployment),
				Pods:       []Pod{{Status: table.Parse[corev1.PodStatus](t, tc.pod), Current: !tc.old}},
			}
			table.Check(t, "What needs more than time should show with its cause.", tc.want, table.Reason(diagnose(specOf(t, ""), f)))
		})
	}
}

func TestDiagnoseSuccessor(t *testing.T) {
	const (
		overdue = "{type: Progressing, status: 'False'}"
		claim   = "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"
	)
	refused := func(message string) string {
		return "{type: ReplicaFailure, status: 'True', message: '" + message + "'}"
	}
	for reason, tc := range map[string]struct{ spec, conditions, pod, want string }{
		"one that starts needs time":   {"", "", "containerStatuses: [{name: coder, state: {running: {}}}]", ""},
		"its first exit is quoted":     {"", "", "containerStatuses: [{name: coder, state: {terminated: {exitCode: 1, message: 'error: no role'}}}]", "exiting: no role."},
		"a probe that fails is named":  {"", overdue, "containerStatuses: [{name: coder, state: {running: {}}}]", "CODER_HTTP_ADDRESS"},
		"a full quota has two cures":   {"", refused("exceeded quota"), "", "lower spec.resources." + msgOrRecreate},
		"so has the old pod's node":    {"", "", "conditions: [{type: PodScheduled, reason: Unschedulable, message: anti-affinity}]", msgOrRecreate},
		"and a volume that is held":    {claim, overdue, "", msgVolumeInUse + msgOrRecreate},
		"Pod Security is quoted":       {"", refused("violates PodSecurity"), "", "the pod: violates PodSecurity."},
		"a webhook that is down waits": {"", refused("failed calling webhook"), "", ""},
		"but not for ever":             {"", refused("failed calling webhook") + ", " + overdue, "", "failed calling webhook"},
	} {
		f := &Facts{
			Deployment: table.Parse[appsv1.Deployment](t, "status: {replicas: 1, readyReplicas: 1, conditions: ["+tc.conditions+"]}"),
			Pods:       []Pod{{Status: table.Parse[corev1.PodStatus](t, tc.pod), Current: true}},
		}
		cause := diagnose(specOf(t, tc.spec), f)
		if tc.want == "" {
			table.Check(t, reason, "none", table.Reason(cause))
		} else if cause == nil || !cause.Stuck || !strings.HasPrefix(cause.Message, msgOldPodsServe) || !strings.Contains(cause.Message, tc.want) {
			t.Errorf("%s: got %+v, want a message with %q", reason, cause, tc.want)
		}
	}
}
