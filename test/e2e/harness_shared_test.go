//go:build e2e

package e2e

import (
	"sync"
	"testing"
)

// bootstrapped is a control plane that has set itself up, with one administrator.
const bootstrapped = `
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {name: coder}
spec:
  bootstrap:
    adminUsers: [{username: admin, email: admin@example.com}]`

var shared struct {
	sync.Mutex
	namespace string
}

// sharedControlPlane returns the Ready control plane "coder" that is started once for all tests, and its
// namespace. Add to it under names of your own, and change nothing that is there.
func sharedControlPlane(t *testing.T) (*namespace, *object) {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.namespace == "" {
		name, err := createNamespace("shared")
		must(t, err)
		shared.namespace = name
	}
	ns := &namespace{t: t, name: shared.namespace}
	t.Cleanup(func() {
		if t.Failed() {
			ns.explain()
		}
	})
	xr := ns.apply(bootstrapped)
	xr.waitReady()
	ns.shared = true
	return ns, xr
}

func deleteShared() error {
	if shared.namespace == "" {
		return nil
	}
	return deleteNamespace(shared.namespace)
}
