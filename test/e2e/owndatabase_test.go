//go:build e2e

package e2e

import "testing"

func TestOwnDatabase(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	db := ns.applyFile("examples/cloudnativepg/database.yaml")
	db.waitReady()
	xr := ns.applyFile("examples/cloudnativepg/xr.yaml")

	step(t, "Coder runs on it", func() {
		xr.waitReady()
		checkCleanStart(ns)
		checkSetUp(ns, "coder")
		info, err := ns.coder("coder").BuildInfo(ctx)
		must(t, err)
		must(t, same("access URL", "http://localhost:8080", info.DashboardURL))
	})

	step(t, "It stays the user's own", func() {
		must(t, same("Clusters", 1, len(ns.all(kindCluster))))
		must(t, same("owners", nil, db.get().GetOwnerReferences()))
		xr.delete(foreground)
		xr.waitGone()
		must(t, same("deletion", nil, db.get().GetDeletionTimestamp()))
	})
}
