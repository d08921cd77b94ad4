//go:build e2e

package e2e

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestRetain(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.applyFile(quickstart)
	xr.waitReady()
	user := ns.coder("coder").setUp(firstUser)
	db := ns.object(kindCluster, "coder-db")

	comeBack := func(opts ...client.DeleteOption) {
		xr.delete(opts...)
		xr.waitGone()
		ns.object(kindDeployment, "coder").waitGone()
		ns.object(kindService, "coder").waitGone()
		must(t, same("the Cluster's deletion", nil, db.get().GetDeletionTimestamp()))

		ns.applyFile(quickstart).waitReady()
		must(t, same("user", user.ID, ns.coder("coder").signIn(firstUser).ID))
	}
	step(t, "The data outlives a deletion", func() { comeBack() })
	step(t, "The data outlives a foreground deletion", func() { comeBack(foreground) })

	step(t, "With deletionPolicy Delete nothing is left", func() {
		volume := ns.object(kindVolume, ns.object(kindVolumeClaim, "coder-db-1").field("spec.volumeName"))
		xr.patch(`spec: {database: {deletionPolicy: Delete}}`)
		xr.waitReady()
		xr.delete()
		waitEmpty(ns)
		volume.waitGone()
	})
}
