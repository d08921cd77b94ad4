//go:build e2e

package e2e

import (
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
	xr.waitCondition("ObjectsOwned=False/NameTaken", "Service")
	xr.waitCondition("Ready=False")
	must(t, same("the Service beside the XR", before, service.get().Object))

	xr.delete(foreground)
	xr.waitGone()
	must(t, same("the Service after the XR", before, service.get().Object))
}
