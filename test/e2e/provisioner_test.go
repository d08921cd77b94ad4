//go:build e2e

package e2e

import "testing"

// The open-source server has no provisioner keys.
func TestProvisionerWithoutAPI(t *testing.T) {
	t.Parallel()
	ns, _ := sharedControlPlane(t)
	provisioner := ns.apply(`
apiVersion: coder.com/v1alpha1
kind: CoderProvisioner
metadata: {name: builds}
spec: {controlPlaneRef: {name: coder}}`)

	step(t, "It says so, and starts no pod", func() {
		checkMessage(t, provisioner.waitCondition("KeyReady=False/NoAPI"), "open-source")
		provisioner.waitCondition("Ready=False")
		deployment := ns.object(kindDeployment, "provisioner-builds")
		must(t, same("paused", "true", deployment.field("spec.paused")))
		must(t, same("pods", "", deployment.field("status.replicas")))
	})

	step(t, "Its deletion is not held up by a key that never was", func() {
		composed := provisioner.composed()
		provisioner.delete()
		for _, o := range composed {
			o.waitGone()
		}
	})
}
