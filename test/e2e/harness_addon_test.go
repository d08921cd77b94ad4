//go:build e2e

package e2e

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// needAddOn fails the test unless the cluster serves a kind. The node does so for the tests named TestAddOn*.
func needAddOn(t *testing.T, name string, kind schema.GroupVersionKind) {
	t.Helper()
	if _, err := kube.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); err != nil {
		t.Fatalf("cannot find %s in the cluster: install it, or choose other stories with RUN=: %v", name, err)
	}
}
