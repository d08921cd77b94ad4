//go:build e2e

package e2e

import (
	"fmt"
	"testing"
)

func TestEditsInARow(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped+"\n  templates: %s", greeter("Hello"))
	states := xr.watch()
	xr.waitReady()

	for i := range 5 {
		xr.patch(`spec: {extraEnv: [{name: EDIT, value: "%d"}]}`, i)
		xr.waitReady()
		must(t, same("the pod's variable", fmt.Sprintln(i), ns.exec(ns.pod("coder"), "printenv", "EDIT")))
	}
	checkRollouts(ns, 6)
	checkNoFault(t, states())
}
