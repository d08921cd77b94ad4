//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func suspendAndResume(t *testing.T, xr *object) {
	ns := xr.ns
	volume := ns.object(kindVolumeClaim, "coder-db-1")
	uid := volume.field("metadata.uid")

	step(t, "Suspended, it has no pod and keeps its volume", func() {
		xr.patch(`spec: {suspended: true}`)
		xr.waitCondition("DatabaseReady=False/Suspended")
		xr.waitCondition("WorkloadReady=False/Suspended")
		xr.waitCondition("Ready=False")
		must(t, same("phase", "Suspended", xr.field("status.phase")))
		waitNone(ns, kindPod)
		must(t, same("the volume", uid, volume.field("metadata.uid")))
	})

	step(t, "It resumes with its data, and without a false start", func() {
		xr.patch(`spec: {suspended: false}`)
		xr.waitReady()
		must(t, same("restarts", 0, restarts(ns.pod("coder"))))
		checkDataKept(xr)
	})
}

func changeDatabasePassword(t *testing.T, xr *object) {
	ns := xr.ns
	old, pod, rolled := ns.secret("coder-db-app", "password"), ns.pod("coder"), rollouts(ns)

	// CloudNativePG makes the Secret again, and gives the database user its new password.
	ns.object(kindSecret, "coder-db-app").replace()
	password := ns.secret("coder-db-app", "password")
	must(t, expect(password != old, "the password is the same"))

	ns.object(kindPod, pod.Name).waitGone()
	url := ns.exec(ns.pod("coder"), "printenv", "CODER_PG_CONNECTION_URL")
	must(t, expect(strings.Contains(url, password), "Coder doesn't have the new password"))
	xr.waitReady()
	checkDataKept(xr)
	checkRollouts(ns, rolled+1)
}
