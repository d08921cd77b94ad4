package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Applied reports whether a key came from an earlier manifest, and so goes if the new one lacks it.
func Applied(o *Object, key string) bool {
	return strings.Contains(o.GetAnnotations()[corev1.LastAppliedConfigAnnotation], `"`+key+`":`) ||
		slices.ContainsFunc(o.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
			return e.Operation == metav1.ManagedFieldsOperationApply && !strings.Contains(e.Manager, "crossplane.io") &&
				e.FieldsV1 != nil && strings.Contains(string(e.FieldsV1.Raw), `"f:`+key+`":`)
		})
}
