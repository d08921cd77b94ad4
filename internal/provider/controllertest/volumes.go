package controllertest

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
)

// CoderRunsIn has the ProviderConfig name a Service in a namespace. The calls still go to the fake.
func (e *Env) CoderRunsIn(namespace string) {
	e.Helper()
	config := &v1alpha1.ProviderConfig{ObjectMeta: Meta(Config)}
	e.Reload(config)
	config.Spec.URL = "http://coder." + namespace + ".svc.invalid"
	e.Must(e.Kube.Update(e.Context(), config))
	e.leaks.secrets = append(e.leaks.secrets, codertest.StateSecret)
}

// RecordVolume puts a volume claim in a workspace's state. It returns that claim, which isn't in the cluster yet.
func (e *Env) RecordVolume(workspace, namespace string) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "home-" + workspace}}
	e.Fake.EachWorkspace(workspace, func(w *codertest.Workspace) { w.Claim = client.ObjectKeyFromObject(claim) })
	return claim
}
