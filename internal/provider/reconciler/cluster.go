package reconciler

import (
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/inventory"
)

// MsgNoClusterRights is the cure for a provider that may not read the objects of workspaces.
const MsgNoClusterRights = "the provider lacks the ClusterRole coderplane:read-workspaces. Run coderplane install " +
	"again, or apply what coderplane manifests prints, with --crossplane-namespace if that isn't crossplane-system"

// APIReader reads from the API server. Pods and volume claims are read through it, since a cache would hold all those
// of the cluster.
func (s *Scope) APIReader() client.Reader { return s.r.mgr.GetAPIReader() }

// CoreClient reads from the API server too. Unlike APIReader, it can read a pod's log.
func (s *Scope) CoreClient() (corev1client.CoreV1Interface, error) {
	return corev1client.NewForConfigAndClient(s.r.mgr.GetConfig(), s.r.mgr.GetHTTPClient())
}

// coderNamespace returns the namespace of the Coder at a configuration's URL, or "" if that isn't a Service that the
// resource may learn about. Anyone can write a ProviderConfig, so its word counts only for its own namespace.
func coderNamespace(mg Managed, url string) string {
	_, namespace := inventory.Service(url)
	kind, _ := ConfigOf(mg)
	if kind == v1alpha1.KindClusterProviderConfig || namespace == mg.GetNamespace() {
		return namespace
	}
	return ""
}
