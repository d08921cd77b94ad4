//go:build e2e

package e2e

import "testing"

// Crossplane stops listening to a composite for five minutes once it has caused too many events.
func TestResponsive(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped+"\n  templates: %s", greeter("Hello"))
	states := xr.watch()
	xr.waitReady()

	for i := range 5 {
		xr.patch(`spec: {extraEnv: [{name: EDIT, value: "%d"}]}`, i)
		xr.waitReady()
	}
	_, err := xr.hasCondition("Responsive=True")
	must(t, err)
	checkRollouts(ns, 6)
	checkNoFault(t, states())
}
