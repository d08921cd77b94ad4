package successor

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/test/table"
)

func ended(message string) string {
	return "{name: coder, lastState: {terminated: {exitCode: 1, message: '" + message + "'}}}"
}

func TestJudge(t *testing.T) {
	const (
		plain   = "containers: [{name: coder, resources: {requests: {cpu: 1}}}]"
		larger  = "containers: [{name: coder, resources: {limits: {cpu: 2}}}]"
		moved   = plain + ", nodeSelector: {a: b}"
		init    = "containers: [{name: coder, volumeMounts: [{name: v, mountPath: /made}]}], initContainers: [{name: i, volumeMounts: [{name: v}]}]"
		sidecar = plain + ", initContainers: [{name: i, restartPolicy: Always}]"
		initRan = ", {name: i, state: {terminated: {reason: StartError}}}"
	)
	reached := ended(`parse "postgres://[preflight"`)
	containers := func(all string) string { return "{containerStatuses: [" + all + "]}" }
	unscheduled := func(message string) string {
		return "{conditions: [{type: PodScheduled, reason: Unschedulable, message: '" + message + "'}]}"
	}
	refused := func(message string) string {
		return "conditions: [{type: ReplicaFailure, status: 'True', message: '" + message + "'}]"
	}
	for reason, tc := range map[string]struct {
		wanted, deployment, pod string
		want                    outcome
	}{
		"a new one has yet to tell":          {plain, "", "", pending},
		"so has one that runs":               {plain, "", containers("{name: coder, state: {running: {}}}"), pending},
		"until its deadline":                 {plain, "conditions: [{type: Progressing, status: 'False'}]", "", inconclusive},
		"it passes at the database":          {plain, "", containers(reached), passed},
		"not by echoing its arguments":       {plain, "", containers(ended("--postgres-url=" + coderpod.PreflightDatabaseURL)), failed},
		"nor by ending in silence":           {plain, "", containers(ended("")), failed},
		"an image must be pulled":            {plain, "", containers("{name: coder, state: {waiting: {reason: ErrImagePull}}}"), failed},
		"that of an init container too":      {init, "", containers(reached + ", {name: i, state: {waiting: {reason: ImagePullBackOff}}}"), failed},
		"which is awaited":                   {init, "", containers(reached + ", {name: i}"), pending},
		"a file of its making may be missed": {init, "", containers(ended("open /made/a") + initRan), incomplete},
		"as may an authority":                {init, "", containers(ended("x509: unknown authority") + initRan), incomplete},
		"its command may fail early":         {init, "", containers(reached + ", {name: i, state: {waiting: {reason: CreateContainerError}}}"), passed},
		"a LimitRange refuses":               {plain, refused("maximum memory usage per Pod is 2Gi"), "", failed},
		"but no other":                       {init, "", containers(ended("open /other") + initRan), failed},
		"a sidecar may be missed":            {sidecar, "", containers(ended("dial 127.0.0.1") + initRan), incomplete},
		"Pod Security refuses":               {plain, refused("violates PodSecurity"), "", failed},
		"our ServiceAccount is on its way":   {plain, refused("error looking up service account"), "", pending},
		"a full quota has room afterwards":   {plain, refused("exceeded quota"), "", inconclusive},
		"but maybe not for more":             {larger, refused("exceeded quota"), "", failed},
		"so has a full node":                 {plain, "", unscheduled("1 Insufficient memory"), inconclusive},
		"but not another":                    {moved, "", unscheduled("1 Insufficient memory"), failed},
		"a claim must exist":                 {plain, "", unscheduled("persistentvolumeclaim a not found"), failed},
		"the old pod may repel it":           {moved, "", unscheduled("existing pods anti-affinity rules"), inconclusive},
		"or hold its volume":                 {plain, "", unscheduled("ReadWriteOncePod access mode"), inconclusive},
	} {
		p := Preflight{Status: table.Parse[appsv1.DeploymentStatus](t, tc.deployment)}
		p.Pods = []workload.Pod{{Status: table.Parse[corev1.PodStatus](t, tc.pod)}}
		spec := func(text string) corev1.PodSpec { return table.Parse[corev1.PodSpec](t, "{"+text+"}") }
		table.Check(t, reason, tc.want, judge(p, spec(tc.wanted), spec(plain)).outcome)
	}
}

func TestBuild(t *testing.T) {
	wanted := table.Parse[corev1.PodTemplateSpec](t, `{metadata: {labels: {app: adopted, team: a}}, spec: {
		containers: [{name: coder, args: [server], lifecycle: {postStart: {exec: {command: [notify]}}}}],
		initContainers: [{name: migrate, image: i, args: [up], restartPolicy: Always}],
		volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], nodeSelector: {a: b}, topologySpreadConstraints: [{maxSkew: 1}],
		affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {team: a}}}, {labelSelector: {matchLabels: {team: b}}}]}}}}`)
	want := table.Parse[corev1.PodTemplateSpec](t, `{metadata: {labels: {app: adopted-preflight, team: a, coder.com/deployment: coder-preflight-id}}, spec: {
		containers: [
			{name: coder, args: [server, '--postgres-url=postgres://[preflight'], terminationMessagePolicy: FallbackToLogsOnError,
				env: [{name: CODER_PG_CONNECTION_URL, value: 'postgres://[preflight'}]},
			{name: migrate, image: i, command: [/dev/null]}],
		volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], nodeSelector: {a: b}, terminationGracePeriodSeconds: 1,
		topologySpreadConstraints: [{maxSkew: 1, labelSelector: {matchLabels: {coder.com/deployment: coder-preflight-id}}}],
		affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {team: b}}}]}, podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
			{weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: adopted}}}}]}}}}`)
	d, before := Decision{Preflight: &wanted}, wanted.DeepCopy()
	d.attempt.ID = "id"
	s := Spec{Workload: workload.Server.Spec(table.XR, &v1alpha1.Workload{})}
	built := Build(s, d, &metav1.LabelSelector{MatchLabels: map[string]string{"app": "adopted"}})
	table.Check(t, "It should be the new pod, with no effect on anything.", want, built[0].Object.(*appsv1.Deployment).Spec.Template)
	table.Check(t, "The server's own template should be left alone.", before, &wanted)
}
