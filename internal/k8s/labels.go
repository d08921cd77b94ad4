package k8s

import "maps"

// The labels of every composed object.
const (
	LabelManagedBy = "app.kubernetes.io/managed-by"
	LabelPartOf    = "app.kubernetes.io/part-of"
	ManagedBy      = "coderplane"
)

// Merge returns a new map with the entries of several sets of labels or annotations. Later ones win.
func Merge(all ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, m := range all {
		maps.Copy(merged, m)
	}
	return merged
}
