//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// deadWebhook can't be reached, and is asked about each new Deployment in a namespace.
const deadWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %s}
webhooks:
  - name: dead.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 2
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
    clientConfig: {service: {namespace: %[1]s, name: none}}`

// TestStuck has what keeps a new pod or an old one from making way.
func TestStuck(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped)
	xr.waitReady()
	c := operator(xr)

	step(t, "Under a full quota the old pod serves, and the cure that the condition names works", func() {
		quota := ns.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {pods: "2"}}}`)
		quota.waitField("status.used.pods", "2")
		must(t, same("failed requests", 0, c.failedDuring(func() {
			xr.patch(`spec: {podLabels: {edit: a}}`)
			xr.waitCondition("WorkloadReady=False/RolloutStuck", "exceeded quota", "spec.rollout.strategy to Recreate")
		})))
		xr.patch(`spec: {rollout: {strategy: Recreate}}`)
		xr.waitReady()
		must(t, same("the new pod's label", "a", ns.pod("coder").Labels["edit"]))
		quota.delete()
	})

	step(t, "An upgrade goes on by itself once a webhook answers again", func() {
		const image = "ghcr.io/coder/coder:v2.35.2"
		webhook := ns.apply(deadWebhook, ns.name)
		time.Sleep(time.Second) // The API server doesn't tell when it has loaded the webhook.
		xr.patch(`{metadata: {annotations: {coder.com/confirm-upgrade: v2.35.2}}, spec: {image: %q}}`, image)
		xr.waitCondition("Synced=False", "failed calling webhook")
		webhook.delete()
		xr.waitField("status.image", image)
		xr.waitReady()
	})

	step(t, "A Coder that hangs is restarted", func() {
		pod := ns.pod("coder")
		freeze(t, pod)
		xr.waitCondition("WorkloadReady=False/NoReadyPod", "restarted after a minute")
		xr.waitReady()
		after := ns.pod("coder")
		must(t, same("the pod", pod.UID, after.UID))
		must(t, same("restarts", 1, restarts(after)))
	})
}

// freeze stops the server in a pod, which then answers nothing and ignores SIGTERM.
func freeze(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	if !onNode {
		t.Skip("only on the test node can a signal reach a container's first process")
	}
	for _, dir := range sure(filepath.Glob("/proc/[0-9]*")) {
		// A process may have ended since it was listed.
		command, _ := os.ReadFile(filepath.Join(dir, "cmdline"))
		environment, _ := os.ReadFile(filepath.Join(dir, "environ"))
		if bytes.Contains(command, []byte("/coder\x00server")) && bytes.Contains(environment, []byte("HOSTNAME="+pod.Name+"\x00")) {
			must(t, syscall.Kill(sure(strconv.Atoi(filepath.Base(dir))), syscall.SIGSTOP))
			return
		}
	}
	t.Fatalf("no process is the server of %s", pod.Name)
}
