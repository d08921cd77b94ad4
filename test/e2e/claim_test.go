//go:build e2e

package e2e

import (
	"fmt"
	"testing"
)

func TestClaim(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	const manifest = `
apiVersion: coder.com/v1alpha1
kind: CoderControlPlaneClaim
metadata: {name: team}
spec: {}`
	claim := ns.apply(manifest)

	step(t, "It says what it waits for, then goes Ready", func() {
		claim.waitCondition("DatabaseReady=False")
		claim.waitReady()
		for _, c := range []string{"SpecValid=True", "DatabaseReady=True", "WorkloadReady=True"} {
			claim.waitCondition(c)
		}
		claim.waitField("status.phase", "Ready")
		claim.waitField("status.readyReplicas", "1")
		claim.waitField("status.url", fmt.Sprintf("http://team.%s.svc.cluster.local", ns.name))
		checkCleanStart(ns)
	})

	step(t, "A first user can set it up", func() { checkSetUp(ns, "team") })

	step(t, "A failure and its cure reach the claim", func() {
		claim.patch(`spec: {image: %q}`, missingImage)
		claim.waitCondition("WorkloadReady=False/ImagePullFailed")
		claim.waitCondition("Ready=False")
		claim.patch(`spec: {image: null}`)
		claim.waitCondition("WorkloadReady=True")
		claim.waitReady()
	})

	step(t, "A new claim of that name gets the data back", func() {
		claim.delete()
		claim.waitGone()
		ns.object(kindDeployment, "team").waitGone()
		ns.apply(manifest).waitReady()
		ns.coder("team").signIn(firstUser)
	})
}
