//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// TestCrash is not parallel: the other stories need what it kills.
func TestCrash(t *testing.T) {
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped+"\n  templates: %s", greeter("Hello, ${var.team}"))

	step(t, "The function, the provider and Crossplane are killed as each stage begins", func() {
		for _, kind := range []string{"ProviderConfig", "OperatorAccess", "Template"} {
			eventually(t, "there is a "+kind, func() error { return expect(len(ns.all(managedKind(kind))) > 0, "there is none") })
			_, err := xr.hasCondition("Ready=True")
			must(t, expect(err != nil, "the bootstrap is over already"))
			killOperators(t)
		}
	})

	step(t, "It converges, with one of everything", func() {
		xr.waitReady()
		checkCleanStart(ns)
		c := operator(xr)
		all, err := c.Users(ctx, codersdk.UsersRequest{})
		must(t, err)
		var owners []string
		for _, u := range all.Users {
			must(t, expect(isOwner(u), "%s has the roles %v", u.Username, u.Roles))
			owners = append(owners, u.Username)
		}
		slices.Sort(owners)
		must(t, same("users", []string{"admin", "coderplane-operator"}, owners))
		must(t, same("template versions", 1, c.countVersions("greeter")))
		checkBuilds(xr, "first", "Hello, blue")
	})

	step(t, "They are killed while a successor fails, and during a rehearsal that fails", func() {
		pod := ns.pod("coder")
		xr.patch(`spec: {initContainers: [%s]}`, failingInit)
		xr.waitCondition("WorkloadReady=False/CrashLooping")
		killOperators(t)
		xr.patch(`{metadata: {annotations: {coder.com/confirm-upgrade: %q}}, spec: {image: %[1]q}}`, missingImage)
		xr.waitCondition("WorkloadReady=False/PreflightFailed")
		killOperators(t)

		xr.patch(`spec: {initContainers: null, image: null}`)
		xr.waitReady()
		must(t, same("Coder's pod", pod.UID, ns.pod("coder").UID))
		waitNoRehearsal(ns)
	})

	step(t, "They are killed at each step of an upgrade, and so is its copy", func() {
		const version = "v2.35.2"
		xr.patch(`spec: {image: %q, rollout: {approval: Manual}}`, coderRepository+version)
		for _, container := range []string{"rehearsal-postgres", "rehearsal-copy", "coder"} {
			ns.object(kindPod, waitRehearsalRuns(ns, container).Name).delete(client.GracePeriodSeconds(0))
			killOperators(t)
		}
		xr.waitCondition("Upgrading=True/AwaitingApproval")
		killOperators(t)

		xr.patch(`metadata: {annotations: {coder.com/confirm-upgrade: %s}}`, version)
		ns.object(kindDeployment, "coder").waitField("spec.template.spec.containers[0].image", coderRepository+version)
		killOperators(t)
		xr.waitField("status.image", coderRepository+version)
		xr.waitReady()
		waitNoRehearsal(ns)
		checkBuilds(xr, "second", "Hello, blue")
	})
}

// killOperators deletes the pods of Crossplane, the function and the provider, with no time to finish.
func killOperators(t *testing.T) {
	t.Helper()
	system := &namespace{t: t, name: "crossplane-system"}
	for _, labels := range []client.MatchingLabels{
		{"pkg.crossplane.io/provider": "coderplane-provider"},
		{"pkg.crossplane.io/function": "coderplane-function"},
		{"app": "crossplane"},
	} {
		var pods corev1.PodList
		eventually(t, "there is a pod to kill", func() error {
			system.list(&pods, labels)
			return expect(len(pods.Items) > 0, "none in %s has the labels %v", system.name, labels)
		})
		for _, p := range pods.Items {
			system.object(kindPod, p.Name).delete(client.GracePeriodSeconds(0))
		}
	}
}
