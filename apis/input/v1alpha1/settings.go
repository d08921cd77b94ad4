package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Settings are the function's input in a Composition. A key that isn't known is an error.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=crossplane
type Settings struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Defaults is a partial spec of the Composition's kind, which the user's spec overrides: maps by
	// key, extraEnv by name, and other lists whole. Outside templates, {name} and {namespace} in its
	// strings stand for those of the user's resource.
	// +kubebuilder:pruning:PreserveUnknownFields
	Defaults *runtime.RawExtension `json:"defaults,omitempty"`

	// ClusterDomain is the DNS suffix of Services. Default: cluster.local.
	ClusterDomain string `json:"clusterDomain,omitempty"`

	// WarnWithoutBackup warns about a composed database for which no backup is set.
	WarnWithoutBackup bool `json:"warnWithoutBackup,omitempty"`
}
