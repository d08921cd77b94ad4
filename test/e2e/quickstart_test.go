//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	quickstart = "examples/quickstart/xr.yaml"

	// lull is how long nothing must be written for a start to count as over.
	lull = 10 * time.Second
)

func TestQuickstart(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.applyFile(quickstart)

	step(t, "It goes Ready without a false start", func() {
		xr.waitReady()
		must(t, same("phase", "Ready", xr.field("status.phase")))
		must(t, same("ready replicas", "1", xr.field("status.readyReplicas")))
		must(t, same("URL", fmt.Sprintf("http://coder.%s.svc.cluster.local", ns.name), xr.field("status.url")))
		checkCleanStart(ns)
		_, err := xr.hasCondition("Responsive=True")
		must(t, err)
	})

	step(t, "A first user can set it up", func() { checkSetUp(ns, "coder") })

	step(t, "Nothing is written at rest", func() {
		ns.object(kindCluster, "coder-db").waitReady()
		checkAtRest(append(xr.composed(), xr), ns.object(kindRoleBinding, "coder"))
	})
}

// checkCleanStart fails if a pod had to be restarted or replaced.
func checkCleanStart(ns *namespace) {
	ns.t.Helper()
	var pods corev1.PodList
	ns.list(&pods)
	for _, p := range pods.Items {
		must(ns.t, same("restarts of "+p.Name, 0, restarts(&p)))
	}
	must(ns.t, same("ReplicaSets", 1, len(ns.all(kindReplicaSet))))
}

// checkSetUp goes through a new server's set-up as a person would.
func checkSetUp(ns *namespace, service string) {
	ns.t.Helper()
	c := ns.coder(service)
	must(ns.t, c.page("/setup"))
	taken, err := c.HasFirstUser(ctx)
	must(ns.t, err)
	must(ns.t, expect(!taken, "a new server has a user already"))
	must(ns.t, same("signed in as", firstUser.username, c.setUp(firstUser).Username))
}

// checkAtRest causes passes by annotating one of the objects, and fails if any other is written.
func checkAtRest(objs []*object, watched *object) {
	t := objs[0].ns.t
	t.Helper()
	snapshot := func() map[string]any {
		all := map[string]any{}
		for _, o := range objs {
			all[o.String()] = o.get().Object
			if o.kind == kindSecret { // A failure prints the difference.
				all[o.String()] = o.field("metadata.resourceVersion")
			}
		}
		delete(all, watched.String())
		return all
	}
	// Ready is not yet rest: the database's status, for one, gains details for some seconds more.
	before, since := snapshot(), time.Now()
	eventually(t, "the start is over", func() error {
		now := snapshot()
		if err := same("objects", before, now); err != nil {
			before, since = now, time.Now()
			return err
		}
		return expect(time.Since(since) > lull, "they were written just now")
	})
	for pass := range 3 {
		watched.patch(`metadata: {annotations: {example.com/pass: "%d"}}`, pass)
		consistently(t, lull, "nothing is written", func() error { return same("objects", before, snapshot()) })
	}
}
