// Package undescribed has a field with no doc comment.
// +groupName=fn.coder.com
// +versionName=v1
package undescribed

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Paint is a kind.
// +kubebuilder:object:root=true
type Paint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Colour string `json:"colour"`
}
