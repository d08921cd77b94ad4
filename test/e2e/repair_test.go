//go:build e2e

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// missingImage names no version, so that it is neither an upgrade nor a downgrade.
const missingImage = "ghcr.io/coder/coder:no-such-tag"

func TestRepair(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.applyFile(quickstart)
	xr.waitReady()
	ns.coder("coder").setUp(firstUser)
	deployment, service := ns.object(kindDeployment, "coder"), ns.object(kindService, "coder")

	step(t, "A hand edit is reverted", func() {
		service.patch(`spec: {type: NodePort}`)
		service.waitField("spec.type", "ClusterIP")
		deployment.patch(`spec: {replicas: 0}`)
		deployment.waitField("spec.replicas", "1")
	})

	step(t, "A field removed from the spec leaves the object", func() {
		const path = "metadata.annotations[example.com/team]"
		xr.patch(`spec: {service: {annotations: {example.com/team: blue}}}`)
		service.waitRemoved(path, "blue", func() { xr.patch(`spec: {service: null}`) })
	})

	step(t, "A deleted Service and Deployment come back", func() {
		service.replace()
		deployment.replace(foreground)
		ns.pod("coder")
		xr.waitReady()
		ns.coder("coder").signIn(firstUser)
	})

	step(t, "An evicted database is reported, leaves Coder alone, and heals", func() {
		generation, pod := deployment.field("metadata.generation"), ns.pod("coder").UID
		// The quota keeps the database away until the XR has been seen to say so.
		quota := ns.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: no-new-pods}, spec: {hard: {pods: "0"}}}`)
		quota.waitField("status.hard.pods", "0")
		// As kubectl drain does it.
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: ns.name, Name: "coder-db-1"}}
		must(t, clientset.PolicyV1().Evictions(ns.name).Evict(ctx, eviction))
		xr.waitCondition("DatabaseReady=False/DatabaseUnavailable")
		xr.waitCondition("Ready=False")
		xr.waitField("status.phase", "Degraded")

		quota.delete()
		xr.waitReady()
		c := ns.coder("coder")
		eventually(t, "Coder has its database again", func() error {
			_, err := c.HasFirstUser(ctx)
			return err
		})
		// A Coder that is stopped before this can hang until its grace period ends.
		eventually(t, "Coder listens to its database again", func() error {
			log, err := clientset.CoreV1().Pods(ns.name).GetLogs(ns.pod("coder").Name, &corev1.PodLogOptions{}).DoRaw(ctx)
			return expect(strings.Contains(string(log), "pubsub reconnected to postgres"), "its log doesn't say so (%v)", err)
		})
		c.signIn(firstUser)
		must(t, same("the Deployment's generation", generation, deployment.field("metadata.generation")))
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
	})

	step(t, "With no preflight a bad image is reported, and correcting it heals", func() {
		good := deployment.field("spec.template.spec.containers[0].image")
		xr.patch(`{metadata: {annotations: {coder.com/confirm-upgrade: %q}}, spec: {image: %[1]q, rollout: {preflight: false}}}`, missingImage)
		xr.waitCondition("WorkloadReady=False/ImagePullFailed", missingImage)
		xr.waitCondition("Ready=False")

		xr.patch(`spec: {image: %q}`, good)
		xr.waitReady()
		ns.coder("coder").signIn(firstUser)
	})
}
