package workload

import (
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
		"Starting":      {pod: "containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]", want: "none"},
		"NoImage":       {pod: "initContainerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]", want: "ImagePullFailed"},
		"NoConfig":      {pod: "containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError}}}]", want: "RolloutStuck"},
		"Crashing":      {pod: crashing, want: "CrashLooping"},
		"OldPodCrashes": {pod: crashing, old: true, want: "none"},
		"NoNode":        {pod: "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]", want: "Unschedulable"},
		"Refused":       {deployment: "status: {conditions: [{type: ReplicaFailure, status: 'True'}]}", want: "RolloutStuck"},
		"Deadline":      {deployment: "status: {conditions: [{type: Progressing, status: 'False'}]}", want: "RolloutStuck"},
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
