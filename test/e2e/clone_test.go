//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var kindIngress = schema.FromAPIVersionAndKind("networking.k8s.io/v1", "Ingress")

func TestClone(t *testing.T) {
	t.Parallel()
	ns, source := sharedControlPlane(t)
	admin := firstAdmin(source)
	clone := ns.apply(`
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {name: rehearsal}
spec:
  bootstrap: {}
  service: {type: NodePort}
  expose: {ingress: {className: e2e, host: rehearsal.example.com}}
  database:
    deletionPolicy: Delete
    recovery: {controlPlaneRef: {name: coder}}`)
	service, ingress := ns.object(kindService, "rehearsal"), ns.object(kindIngress, "rehearsal")

	step(t, "The original's administrator can sign in to the clone", func() {
		hurryCopy(ns)
		clone.waitReady()
		must(t, same("user", ns.coder("coder").signIn(admin).ID, ns.coder("rehearsal").signIn(admin).ID))
	})

	step(t, "What changes in the clone stays there", func() {
		c := operator(clone)
		_, err := c.UpdateUserProfile(ctx, admin.username, codersdk.UpdateUserProfileRequest{Username: admin.username, Name: "Rehearsal"})
		must(t, err)
		original, err := operator(source).User(ctx, admin.username)
		must(t, err)
		must(t, expect(original.Name != "Rehearsal", "the original has changed too"))
	})

	step(t, "It has no provisioner, no rights and no routes", func() {
		clone.waitCondition("Warnings=True", "recovery.promote")
		must(t, same("provisioners", 0, builtInProvisioners(clone)))

		server := ns.serviceAccountOf("rehearsal")
		must(t, denied(server.createPod(ns.name)))
		for _, m := range server.pod.Spec.Containers[0].VolumeMounts {
			must(t, expect(!strings.HasSuffix(m.MountPath, "/serviceaccount"), "the pod has a token at %s", m.MountPath))
		}

		must(t, same("the Service's type", "ClusterIP", service.field("spec.type")))
		_, err := ingress.lookup("spec")
		must(t, expect(apierrors.IsNotFound(err), "want no Ingress, got the error %v", err))
	})

	step(t, "Promoted, it has all three", func() {
		clone.patch(`spec: {database: {recovery: {promote: true}}}`)
		clone.waitReady()
		must(t, expect(builtInProvisioners(clone) > 0, "it has no provisioner"))
		must(t, ns.serviceAccountOf("rehearsal").createPod(ns.name))
		must(t, same("the Service's type", "NodePort", service.field("spec.type")))
		must(t, same("the Ingress's host", "rehearsal.example.com", ingress.field("spec.rules[0].host")))
	})
}

// hurryCopy ends the checkpoint that a copy begins with, which PostgreSQL would spread over minutes.
func hurryCopy(ns *namespace) {
	ns.t.Helper()
	source := &corev1.Pod{}
	must(ns.t, ns.object(kindPod, "coder-db-1").read(source))
	eventually(ns.t, "the database is copied", func() error {
		ns.exec(source, "psql", "--command", "CHECKPOINT")
		return ns.object(kindPod, "rehearsal-db-1").read(&corev1.Pod{})
	})
}

// builtInProvisioners asks the server itself. Its database also lists those of the original.
func builtInProvisioners(xr *object) int {
	xr.ns.t.Helper()
	c, err := operator(xr).DeploymentConfig(ctx)
	must(xr.ns.t, err)
	return int(c.Values.Provisioner.Daemons)
}
