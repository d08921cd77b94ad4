//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestFailover(t *testing.T) {
	t.Parallel()
	t.Logf("No write was acknowledged for %.1f s.", failOver(replicated(newNamespace(t))).Seconds())
}

// BenchmarkFailover reports the longest time without an acknowledged write.
func BenchmarkFailover(b *testing.B) {
	ns := &namespace{t: b, name: sure(createNamespace("bench"))}
	defer func() { must(b, deleteNamespace(ns.name)) }()
	xr := replicated(ns)
	var outages []float64
	for b.Loop() {
		outages = append(outages, failOver(xr).Seconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Min(outages), "shortest-outage-s")
	b.ReportMetric(slices.Max(outages), "longest-outage-s")
}

func replicated(ns *namespace) *object {
	xr := ns.apply(bootstrapped + `
  database: {instances: 3, synchronous: {}, parameters: {max_connections: "150"}}`)
	xr.waitReady()
	must(ns.t, same("max_connections", "150", sql(xr, "SHOW max_connections")))
	return xr
}

// failOver kills the primary while users are being made, and fails if one that Coder acknowledged is missing afterwards.
func failOver(xr *object) (outage time.Duration) {
	ns, t := xr.ns, xr.ns.t
	cluster, c := ns.object(kindCluster, "coder-db"), operator(xr)
	cluster.waitField("status.readyInstances", "3")
	cluster.waitReady()
	old, pod := cluster.field("status.currentPrimary"), ns.pod("coder")
	organizations := sure(c.User(ctx, codersdk.Me)).OrganizationIDs

	var mu sync.Mutex
	var made []string
	last := time.Now()
	write := func() {
		call, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		name := fmt.Sprint("u", time.Now().UnixNano())
		_, err := c.CreateUserWithOrgs(call, codersdk.CreateUserRequestWithOrgs{
			Username: name, Email: name + "@example.com", Password: firstUser.password, OrganizationIDs: organizations,
		})
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			made, outage, last = append(made, name), max(outage, time.Since(last)), time.Now()
		}
	}
	waitWrites := func() {
		count := func() int { mu.Lock(); defer mu.Unlock(); return len(made) }
		before := count()
		eventually(t, "20 more writes are acknowledged", func() error { return expect(count() >= before+20, "there are %d", count()-before) })
	}
	during(write, func() {
		waitWrites()
		// With no grace the primary is killed within two seconds, before it can hand over.
		ns.object(kindPod, old).delete(client.GracePeriodSeconds(0))
		eventually(t, "a standby has taken over", func() error {
			return expect(cluster.field("status.currentPrimary") != old, "%s is still the primary", old)
		})
		waitWrites()
	})

	present := c.usernames()
	must(t, same("lost writes", []string{}, slices.DeleteFunc(made, func(name string) bool { return slices.Contains(present, name) })))
	xr.waitReady()
	now := ns.pod("coder")
	must(t, expect(now.UID == pod.UID && restarts(now) == restarts(pod), "Coder has restarted"))
	return outage
}
