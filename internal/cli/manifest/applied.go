package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Applied reports whether a user's earlier manifest set a key of that name anywhere in o. The next apply removes such a
// key if the new manifest lacks it, and leaves alone one that a controller set.
func Applied(o *Object, key string) bool {
	// A client-side apply keeps the whole manifest in an annotation.
	if strings.Contains(o.GetAnnotations()[corev1.LastAppliedConfigAnnotation], `"`+key+`":`) {
		return true
	}
	// A server-side apply leaves an entry in the managed fields. So does Crossplane, which is no user.
	return slices.ContainsFunc(ManagersOf(o, key), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && !strings.Contains(entry.Manager, "crossplane.io")
	})
}

// ManagersOf returns the entries of the field managers that own a key of that name anywhere in o.
func ManagersOf(o *Object, key string) []metav1.ManagedFieldsEntry {
	var owners []metav1.ManagedFieldsEntry
	for _, entry := range o.GetManagedFields() {
		if entry.FieldsV1 != nil && strings.Contains(string(entry.FieldsV1.Raw), `"f:`+key+`":`) {
			owners = append(owners, entry)
		}
	}
	return owners
}
