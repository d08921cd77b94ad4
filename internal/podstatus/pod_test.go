package podstatus

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/test/table"
)

func TestJudge(t *testing.T) {
	const failedBefore = "restartCount: 1, lastState: {terminated: {exitCode: 1, message: bad flag}}"
	coder := func(fields string) string { return "containerStatuses: [{name: coder, " + fields + "}]" }
	for name, tc := range map[string]struct {
		pod string
		// Each finding is written as problem/container/reason/message.
		want []string
		// failure is the problem that Failure picks, and exited whether ExitOf finds the container coder.
		failure Problem
		exited  bool
	}{
		"Starting": {pod: coder("state: {waiting: {reason: ContainerCreating}}")},
		"Ready":    {pod: coder("ready: true, state: {running: {}}")},
		"NoNode": {
			pod:  "conditions: [{type: PodScheduled, reason: Unschedulable, message: 'No cpu. preemption: 0/1 nodes'}]",
			want: []string{"Unschedulable//Unschedulable/No cpu."}, failure: Unschedulable,
		},
		"Evicted": {
			pod:  "{phase: Failed, reason: Evicted, message: low on memory}",
			want: []string{"Evicted//Evicted/low on memory"},
		},
		"PullFails": {
			pod:  coder("state: {waiting: {reason: ErrImagePull, message: not found}}"),
			want: []string{"ImageNotPulled/coder/ErrImagePull/not found"}, failure: ImageNotPulled,
		},
		"PullBacksOffForTheSameCause": {
			pod:  coder("state: {waiting: {reason: ImagePullBackOff, message: 'Back-off: ErrImagePull: not found'}}"),
			want: []string{"ImageNotPulled/coder/ImagePullBackOff/not found"}, failure: ImageNotPulled,
		},
		"NotCreatedOutranksAnEarlierExit": {
			pod:  coder(failedBefore + ", state: {waiting: {reason: CreateContainerConfigError, message: no key}}"),
			want: []string{"NotCreated/coder/CreateContainerConfigError/no key"}, failure: NotCreated,
		},
		"FirstExit": {
			pod:  coder("state: {terminated: {exitCode: 2, reason: Error}}"),
			want: []string{"Crashing/coder/Error/it exits with code 2 (Error)"}, failure: Crashing, exited: true,
		},
		"BacksOff": {
			pod:  coder(failedBefore + ", state: {waiting: {reason: CrashLoopBackOff}}"),
			want: []string{"Crashing/coder/CrashLoopBackOff/bad flag"}, failure: Crashing, exited: true,
		},
		"TriesAgain": {
			pod:  coder(failedBefore + ", state: {running: {}}"),
			want: []string{"Crashing/coder//bad flag"}, failure: Crashing, exited: true,
		},
		"ExitIsForgotten": {
			pod:  coder("restartCount: 1, state: {running: {}}"),
			want: []string{"Crashing/coder//it exits with code 0 ()"}, failure: Crashing,
		},
		"StartedWellSince": {
			pod:  coder(failedBefore + ", started: true, state: {running: {}}"),
			want: []string{"Exited/coder//bad flag"}, exited: true,
		},
		"OutOfMemory": {
			pod:  coder("state: {terminated: {exitCode: 137, reason: OOMKilled, message: listening}}"),
			want: []string{"Crashing/coder/OOMKilled/it exits with code 137 (OOMKilled)"}, failure: Crashing, exited: true,
		},
		"InitContainerComesFirst": {
			pod: "{initContainerStatuses: [{name: init, state: {terminated: {reason: Completed, message: done}}}], " +
				coder("state: {waiting: {reason: InvalidImageName}}") + "}",
			want:    []string{"Exited/init/Completed/done", "ImageNotPulled/coder/InvalidImageName/InvalidImageName"},
			failure: ImageNotPulled,
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := Judge(table.Parse[corev1.PodStatus](t, tc.pod))
			var got []string
			for _, f := range findings {
				got = append(got, fmt.Sprintf("%s/%s/%s/%s", f.Problem, f.Container.Name, f.Reason, f.Message))
			}
			table.Check(t, "Judge", tc.want, got)

			var failure Problem
			if finding := findings.Failure(); finding != nil {
				failure = finding.Problem
			}
			table.Check(t, "Failure", tc.failure, failure)
			table.Check(t, "ExitOf", tc.exited, findings.ExitOf("coder") != nil)
		})
	}
}

func TestHasStarted(t *testing.T) {
	for container, want := range map[string]bool{
		"name: coder, state: {waiting: {}}":                                           false,
		"name: coder, state: {running: {}}":                                           true,
		"name: other, state: {running: {}}":                                           false,
		"name: coder, state: {terminated: {reason: Error}}":                           true,
		"name: coder, state: {terminated: {reason: StartError}}":                      false,
		"name: coder, state: {waiting: {}}, lastState: {terminated: {reason: Error}}": true,
	} {
		pod := table.Parse[corev1.PodStatus](t, "containerStatuses: [{"+container+"}]")
		table.Check(t, container, want, HasStarted(pod, "coder"))
	}
}

func TestRefusal(t *testing.T) {
	const overdue = "{type: Progressing, status: 'False'}"
	refused := func(message string) string { return "{type: ReplicaFailure, status: 'True', message: " + message + "}" }
	for conditions, want := range map[string]bool{
		overdue:                                            false,
		refused("violates PodSecurity"):                    true,
		refused("exceeded quota timeout"):                  true,
		refused("failed calling webhook"):                  false,
		refused("failed calling webhook") + ", " + overdue: true,
	} {
		status := table.Parse[appsv1.DeploymentStatus](t, "conditions: ["+conditions+"]")
		table.Check(t, conditions, want, Refusal(status) != nil)
	}
}
