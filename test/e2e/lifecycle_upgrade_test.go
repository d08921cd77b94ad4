//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// changeVersion moves between two tags of one binary, so that it can also go back. TestMigration changes the binary.
func changeVersion(t *testing.T, xr *object) {
	const (
		repository = "ghcr.io/coder/coder:"
		installed  = repository + "v2.34.18"
		newer      = repository + "v2.35.2"
		unreleased = repository + "v2.999.0"
	)
	ns := xr.ns
	must(t, same("status.image", installed, xr.field("status.image")))

	step(t, "Going back from an image that never started is no downgrade", func() {
		xr.patch(`{metadata: {annotations: {coder.com/confirm-upgrade: v2.999.0}}, spec: {image: %q}}`, unreleased)
		xr.waitCondition("WorkloadReady=False/PreflightFailed")
		must(t, same("status.image", installed, xr.field("status.image")))
		xr.patch(`spec: {image: %q}`, installed)
		waitRuns(xr, installed)
	})

	step(t, "An upgrade is shown, and never runs two versions at once", func() {
		xr.patch(`{metadata: {annotations: {coder.com/confirm-upgrade: v2.35.2}}, spec: {image: %q}}`, newer)
		// Crossplane can put the last step's conditions back for a moment, from its cache.
		eventually(t, "it is upgrading to "+newer, func() error {
			c, err := xr.hasCondition("Upgrading=True")
			return errors.Join(err, expect(strings.Contains(c.Message, newer), "it says: %s", c.Message))
		})
		waitRuns(xr, newer)
	})

	step(t, "A downgrade is refused, and the server stays up", func() {
		pod, rolled := ns.pod("coder").UID, rollouts(ns)
		xr.patch(`spec: {image: %q}`, installed)
		xr.waitCondition("SpecValid=False/DowngradeRefused", "v2.35.2", "coder.com/allow-downgrade=v2.34.18")
		checkDataKept(xr)

		// Nor does the default image take it back.
		xr.patch(`spec: {image: null}`)
		waitRuns(xr, newer)
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
		checkRollouts(ns, rolled)
	})

	step(t, "The annotation overrides that", func() {
		xr.patch(`{metadata: {annotations: {coder.com/allow-downgrade: v2.34.18}}, spec: {image: %q}}`, installed)
		waitRuns(xr, installed)
	})
}

// waitRuns waits until a control plane is Ready on an image with no upgrade under way, and
// fails if two servers run on the way there.
func waitRuns(xr *object, image string) {
	ns, t := xr.ns, xr.ns.t
	t.Helper()
	eventually(t, "it is Ready on "+image, func() error {
		var pods corev1.PodList
		ns.list(&pods, client.MatchingLabels{"app.kubernetes.io/name": "coder-control-plane"}, client.MatchingFields{"status.phase": "Running"})
		must(t, expect(len(pods.Items) < 2, "%d servers run at once", len(pods.Items)))
		_, ready := xr.hasCondition("Ready=True")
		_, upgraded := xr.hasCondition("Upgrading=False")
		return errors.Join(ready, upgraded)
	})
	must(t, same("the pod's image", image, ns.pod("coder").Spec.Containers[0].Image))
	must(t, same("status.image", image, xr.field("status.image")))
	checkDataKept(xr)
}
