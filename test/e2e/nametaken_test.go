//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestNameTaken(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	service := ns.apply(`
apiVersion: v1
kind: Service
metadata: {name: coder}
spec:
  selector: {app: something-else}
  ports: [{port: 5000}]`)
	before := service.get().Object

	xr := ns.applyFile(quickstart)
	c := xr.waitCondition("ObjectsOwned=False/NameTaken")
	must(t, expect(strings.Contains(c.Message, "Service"), "the message doesn't name the Service: %s", c.Message))
	xr.waitCondition("Ready=False")
	must(t, same("the Service beside the XR", before, service.get().Object))

	xr.delete(foreground)
	xr.waitGone()
	must(t, same("the Service after the XR", before, service.get().Object))
}
