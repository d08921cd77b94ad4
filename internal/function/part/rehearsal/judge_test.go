package rehearsal

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/test/table"
)

func TestJudge(t *testing.T) {
	const (
		plain  = "{containers: [{name: coder, resources: {requests: {cpu: 1}}}]}"
		larger = "{containers: [{name: coder, resources: {limits: {cpu: 2}}}]}"

		overdue  = "conditions: [{type: Progressing, status: 'False'}]"
		noVolume = "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims"
	)
	ended := func(name, code, message string) string {
		return "{name: " + name + ", lastState: {terminated: {exitCode: " + code + ", message: '" + message + "'}}}"
	}
	containers := func(all string) string { return "{phase: Running, containerStatuses: [" + all + "]}" }
	initContainers := func(all string) string { return "{initContainerStatuses: [" + all + "]}" }
	unscheduled := func(message string) string {
		return "{conditions: [{type: PodScheduled, reason: Unschedulable, message: '" + message + "'}]}"
	}
	refused := func(message string) string {
		return "conditions: [{type: ReplicaFailure, status: 'True', message: '" + message + "'}]"
	}
	prepared := ended("rehearsal-prepare", "0", "")

	for reason, tc := range map[string]struct {
		wanted, deployment, pod string
		want                    Result
	}{
		"A new one has yet to tell.": {plain, "", "", Result{Step: StepPreparing}},
		"An init container that has done its job is no failure.": {
			plain, "", initContainers(prepared + ", {name: rehearsal-copy, state: {running: {}}}"), Result{Step: StepCopying},
		},
		"A volume that never comes ends the wait.": {plain, overdue, "{phase: Pending}", failed(FaultCopy, msgNoStart)},
		"So does a pod that nobody reports.":       {plain, "{replicas: 1, " + overdue + "}", "", failed(FaultPod, msgNoPod)},
		"A full disk is no fault of the new version.": {
			plain, "", containers(ended("coder", "1", "No space left on device")), failed(FaultCopy, "No space left on device"),
		},
		"A migration may outlast the deadline.": {
			plain, overdue, containers("{name: coder, state: {running: {}}}"), Result{Step: StepMigrating},
		},
		"The check's success passes, whatever failed before.": {
			plain, "", containers(ended("coder", "1", "no") + ", " + ended("rehearsal-check", "0", "1234 ")),
			Result{Step: StepPassed, Migration: 1234 * time.Millisecond},
		},
		"Coder's own error goes before the check's.": {
			plain, "", containers(ended("rehearsal-check", "1", "silent") + ", " + ended("coder", "1", "no")), failed(FaultCoder, "no"),
		},
		"A Coder that ends without an error hasn't served.": {
			plain, "", containers(ended("coder", "0", "usage")), failed(FaultCoder, "usage"),
		},
		"A refused token is Coder's fault.": {
			plain, "", containers(ended("rehearsal-check", "1", "401")), failed(FaultCoder, "401"),
		},
		"A copy with no user is told apart.": {
			plain, "", containers(ended("rehearsal-check", "42", "")), failed(FaultNoUser, msgNoUser),
		},
		"So is a copy that can't be made.": {
			plain, "", initContainers(prepared + ", " + ended("rehearsal-copy", "1", "denied")), failed(FaultCopy, "denied"),
		},
		"And an image of PostgreSQL that can't be pulled.": {
			plain, "", initContainers("{name: rehearsal-prepare, state: {waiting: {reason: ErrImagePull, message: gone}}}"),
			failed(FaultPostgres, "gone"),
		},
		"The user's init container is part of the new pod.": {
			plain, "", initContainers(ended("mine", "3", "no")), failed(FaultCoder, "no"),
		},
		"Pod Security may refuse the real pod too.": {
			plain, refused("violates PodSecurity"), "", failed(FaultPod, "violates PodSecurity"),
		},
		"Our ServiceAccount is on its way.": {plain, refused("error looking up service account"), "", Result{Step: StepPreparing}},
		"A full quota has room afterwards.": {plain, refused("exceeded quota"), "", failed(FaultRoom, "exceeded quota")},
		"But maybe not for more.":           {larger, refused("exceeded quota"), "", failed(FaultPod, "exceeded quota")},
		"The old pod may hold a volume.":    {plain, "", unscheduled("ReadWriteOncePod"), failed(FaultRoom, "ReadWriteOncePod")},
		"The copy's volume takes a while.":  {plain, "", unscheduled(noVolume), Result{Step: StepPreparing}},
		"But not for ever.":                 {plain, overdue, unscheduled(noVolume), failed(FaultCopy, noVolume)},
		"A claim of the user's must exist.": {
			plain, "", unscheduled(`persistentvolumeclaim "typo" not found`), failed(FaultPod, `persistentvolumeclaim "typo" not found`),
		},
	} {
		facts := Facts{Status: table.Parse[appsv1.DeploymentStatus](t, tc.deployment)}
		if tc.pod != "" {
			facts.Pods = []workload.Pod{{Alive: true, Status: table.Parse[corev1.PodStatus](t, tc.pod)}}
		}
		got := Judge(facts, table.Parse[corev1.PodSpec](t, tc.wanted), table.Parse[corev1.PodSpec](t, plain))
		table.Check(t, reason, tc.want, got)
	}
}
