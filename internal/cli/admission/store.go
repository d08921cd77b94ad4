package admission

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Store puts an object that isn't ours in the form in which an API server would return it, as
// far as the function can tell the difference. One that names no namespace gets the given one.
func Store(o *manifest.Object, namespace string) error {
	if o.GetNamespace() == "" && !clusterScoped(o.GetKind()) {
		o.SetNamespace(namespace)
	}
	if o.GetAPIVersion() != "v1" {
		return nil
	}
	switch o.GetKind() {
	case "ConfigMap":
		return manifest.Decode(o, &corev1.ConfigMap{})
	case "Secret":
		return storeSecret(o)
	}
	return nil
}

func storeSecret(o *manifest.Object) error {
	s := &corev1.Secret{Type: corev1.SecretTypeOpaque}
	if err := manifest.Decode(o, s); err != nil {
		return err
	}
	if s.Data == nil {
		s.Data = map[string][]byte{}
	}
	for key, value := range s.StringData {
		s.Data[key] = []byte(value)
	}
	s.StringData = nil

	stored, err := runtime.DefaultUnstructuredConverter.ToUnstructured(s)
	if err != nil {
		return fmt.Errorf("cannot convert %s: %w", manifest.Name(o), err)
	}
	o.Object = stored
	return nil
}

// clusterScoped knows the kinds that a pipeline is likely to ask for. There is no server to ask.
func clusterScoped(kind string) bool {
	known := []string{"Namespace", "Node", "EnvironmentConfig", "Composition", "StorageClass", "IngressClass"}
	return slices.Contains(known, kind) || (strings.HasPrefix(kind, "Cluster") && kind != "Cluster")
}
