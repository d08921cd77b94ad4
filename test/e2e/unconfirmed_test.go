//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// TestUnconfirmed brings a database of its own, which Coder must migrate only at a version that a person has named.
func TestUnconfirmed(t *testing.T) {
	const (
		older, newer = "ghcr.io/coder/coder:v2.30.0", "ghcr.io/coder/coder:v2.35.2"
		imageLine    = "  image: " + workload.DefaultImage + "\n"
	)
	t.Parallel()
	ns := newNamespace(t)
	ns.applyFile("examples/cloudnativepg/database.yaml").waitReady()
	xr := ns.applyFile("examples/cloudnativepg/xr.yaml", imageLine, "")

	// checkServes asks the server itself, since the status only repeats the image.
	checkServes := func(version string) {
		t.Helper()
		c := ns.coder("coder")
		c.signIn(firstUser)
		info, err := c.BuildInfo(ctx)
		must(t, err)
		must(t, expect(strings.HasPrefix(info.Version, version), "Coder is at %s, not %s", info.Version, version))
	}

	step(t, "A first start waits for an image", func() {
		xr.waitCondition("WorkloadReady=False/VersionUnknown", "spec.image")
		must(t, same("paused", "true", ns.object(kindDeployment, "coder").field("spec.paused")))
		must(t, same("ReplicaSets", 0, len(ns.all(kindReplicaSet))))
	})

	step(t, "The oldest version starts, which it couldn't on a database that the default had migrated", func() {
		xr.patch(`spec: {image: %q}`, older)
		xr.waitReady()
		ns.coder("coder").setUp(firstUser)
		checkServes("v2.30.0")
	})

	step(t, "An upgrade waits for its confirmation, while the old pod serves", func() {
		pod := ns.pod("coder").UID
		xr.patch(`{metadata: {annotations: {coder.com/confirm-upgrade: v2.35.1}}, spec: {image: %q}}`, newer)
		xr.waitCondition("Upgrading=True/UpgradeUnconfirmed", "coder.com/confirm-upgrade=v2.35.2")
		checkServes("v2.30.0")
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
		checkRollouts(ns, 1)
	})

	step(t, "The confirmation lets it migrate", func() {
		xr.patch(`metadata: {annotations: {coder.com/confirm-upgrade: v2.35.2}}`)
		xr.waitField("status.image", newer)
		xr.waitReady()
		checkServes("v2.35.2")
	})
}
