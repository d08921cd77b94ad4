package controllertest

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Revocations returns the ConfigMaps in which deleted resources have left revocations.
func (e *Env) Revocations() []corev1.ConfigMap {
	e.Helper()
	all := &corev1.ConfigMapList{}
	e.Must(e.Kube.List(e.Context(), all, client.HasLabels{v1alpha1.LabelRevocation}))
	return all.Items
}

// DeleteWhileDown deletes a resource while Coder is unreachable, waits until it has gone, and restarts the provider.
// Coder is then back, and nothing has been reconciled since.
func (e *Env) DeleteWhileDown(mg reconciler.Managed) reconciler.Managed {
	e.Helper()
	e.Down = true
	e.Delete(mg)
	e.Advance(DeletionTimeout)
	e.Expect(mg, Gone)
	e.restart()
	e.Down = false
	return mg
}

// ExpectRevoked reconciles the name of a resource that has gone, and checks that no revocation is left.
func (e *Env) ExpectRevoked(mg reconciler.Managed) {
	e.Helper()
	e.Expect(mg, Gone)
	e.Equal("revocations that are left", 0, len(e.Revocations()))
}
