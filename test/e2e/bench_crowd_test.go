//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// workspacePod is one of Coder's own Kubernetes template, with the status that a kubelet gives it.
const workspacePod = `
metadata:
  labels:
    app.kubernetes.io/name: coder-workspace
    app.kubernetes.io/instance: coder-workspace-ID
    app.kubernetes.io/part-of: coder
    com.coder.resource: "true"
    com.coder.workspace.id: ID
    com.coder.workspace.name: dev
    com.coder.user.id: ID
    com.coder.user.username: someone
    pod-template-hash: 7c9d5f8b6d
  annotations: {com.coder.user.email: someone@example.com}
spec:
  nodeName: node
  serviceAccountName: default
  securityContext: {runAsUser: 1000, fsGroup: 1000, runAsNonRoot: true}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 1
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [coder-workspace]}]}
  containers:
    - name: dev
      image: codercom/enterprise-base:ubuntu
      command: [sh, -c, SCRIPT]
      env: [{name: CODER_AGENT_TOKEN, value: ID}]
      securityContext: {runAsUser: 1000}
      resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {cpu: "2", memory: 2Gi}}
      volumeMounts: [{name: home, mountPath: /home/coder}, {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]
  volumes:
    - {name: home, persistentVolumeClaim: {claimName: coder-ID-home}}
    - name: token
      projected:
        sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3607}
          - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
          - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
status:
  phase: Running
  qosClass: Burstable
  hostIP: 192.0.2.1
  podIP: 192.0.2.2
  startTime: "2026-01-01T00:00:00Z"
  conditions:
    - {type: PodReadyToStartContainers, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Initialized, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: ContainersReady, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: PodScheduled, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  containerStatuses:
    - name: dev
      ready: true
      started: true
      image: docker.io/codercom/enterprise-base:ubuntu
      imageID: docker.io/codercom/enterprise-base@sha256:IDID
      containerID: containerd://IDID
      state: {running: {startedAt: "2026-01-01T00:00:00Z"}}
      resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {cpu: "2", memory: 2Gi}}
      volumeMounts: [{name: home, mountPath: /home/coder}, {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]`

// BenchmarkCrowd measures what other people's pods and Secrets cost Crossplane, which caches every object of a kind
// that a function looks up, and what they cost the provider. They are there before either first lists them, as after a restart.
func BenchmarkCrowd(b *testing.B) {
	const crowd, planes = 5000, 20
	for _, others := range []struct{ pods, secrets int }{{0, 0}, {crowd, 0}, {crowd, crowd}} {
		b.Run(fmt.Sprintf("%d-pods-%d-secrets", others.pods, others.secrets), func(b *testing.B) {
			f := startFleetCluster(b)
			f.crowd(others.pods, others.secrets)
			for b.Loop() {
				f.converge(planes)
			}
			f.startProvider()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(f.peak("crossplane"), "crossplane-MiB")
			b.ReportMetric(f.peak("provider"), "provider-MiB")
		})
	}
}

// crowd adds pods with an agent's script of 3 KB. The first of them also get a Secret of 4 KB.
func (f *fleetCluster) crowd(pods, secrets int) {
	f.must(f.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "workspaces"}}))
	var g errgroup.Group
	g.SetLimit(8)
	for i := range pods {
		g.Go(func() error {
			id, pod := strings.ToLower(rand.Text()), &corev1.Pod{}
			text := strings.NewReplacer("SCRIPT", strings.Repeat(id, 3000/len(id)), "ID:", "ID:", "ID", id).Replace(workspacePod)
			if err := yaml.UnmarshalStrict([]byte(text), pod); err != nil {
				return err
			}
			pod.Name, pod.Namespace = "coder-"+id, "workspaces"
			secret := &corev1.Secret{ObjectMeta: *pod.ObjectMeta.DeepCopy(), StringData: map[string]string{"a": strings.Repeat(id, 4000/len(id))}}
			if i < secrets {
				if err := f.Create(ctx, secret); err != nil {
					return err
				}
			}
			status := pod.Status
			if err := f.Create(ctx, pod); err != nil {
				return err
			}
			pod.Status = status
			return f.Status().Update(ctx, pod, client.FieldOwner("kubelet"))
		})
	}
	f.must(g.Wait())
}
