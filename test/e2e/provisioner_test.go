//go:build e2e

package e2e

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
)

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
		deployment := &appsv1.Deployment{}
		must(t, ns.object(kindDeployment, "provisioner-builds").read(deployment))
		must(t, same("paused", true, deployment.Spec.Paused))
		must(t, same("pods", 0, deployment.Status.Replicas))
	})

	step(t, "Its deletion is not held up by a key that never was", func() {
		composed := provisioner.composed()
		provisioner.delete()
		for _, o := range composed {
			o.waitGone()
		}
	})
}
