package controllertest

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// LoseNamespace deletes the namespace with its resources, while Coder is down as it would be if it ran there. Then it
// makes the namespace anew, with the ProviderConfig and those Secrets that someone has saved.
func (e *Env) LoseNamespace(resources []reconciler.Managed, savedSecrets ...string) {
	e.Helper()
	saved := map[string]map[string]string{}
	for _, name := range savedSecrets {
		saved[name] = map[string]string{}
		for key, value := range e.Secret(name).Data {
			saved[name][key] = string(value)
		}
	}

	e.Terminating = true
	for _, mg := range resources {
		e.DeleteWhileDown(mg)
		e.Advance(-DeletionTimeout) // A real Coder's clock has not moved.
	}
	e.Terminating = false
	e.Must(e.Kube.DeleteAllOf(e.Context(), &corev1.Secret{}, client.InNamespace(Namespace)))
	e.Must(e.Kube.DeleteAllOf(e.Context(), &corev1.ConfigMap{}, client.InNamespace(Namespace)))

	for name, values := range saved {
		e.PutSecret(name, values)
	}
}

// Deeds returns the ConfigMaps in which the provider remembers what each resource has owned.
func (e *Env) Deeds() []corev1.ConfigMap {
	e.Helper()
	all := &corev1.ConfigMapList{}
	e.Must(e.Kube.List(e.Context(), all, client.HasLabels{v1alpha1.LabelDeed}))
	return all.Items
}

// DeleteDeeds leaves the resources as a release that kept no deeds would have.
func (e *Env) DeleteDeeds() {
	e.Helper()
	e.Must(e.Kube.DeleteAllOf(e.Context(), &corev1.ConfigMap{}, client.HasLabels{v1alpha1.LabelDeed}))
}
