package helm

import (
	"maps"
	"slices"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/k8s"
)

// labels returns the labels at a path of the values, without those that a spec can't have.
func (c *converter) labels(path string, labels map[string]string) map[string]string {
	if _, set := labels[k8s.LabelManagedBy]; set {
		c.notes.add(path+"."+k8s.LabelManagedBy, msgManagedBy, k8s.ManagedBy)
		delete(labels, k8s.LabelManagedBy)
	}
	c.dropInvalid(path, labels, (*check.Checker).Labels)
	return labels
}

// annotations returns the annotations at a path of the values, without those that a spec can't have.
func (c *converter) annotations(path string, annotations map[string]string) map[string]string {
	c.dropInvalid(path, annotations, (*check.Checker).Annotations)
	return annotations
}

// A metadataRule is the function's check of labels, or that of annotations.
type metadataRule func(checker *check.Checker, field string, entries map[string]string)

// dropInvalid removes and notes each entry that the function would refuse, so that one bad key doesn't fail the import.
func (c *converter) dropInvalid(path string, entries map[string]string, rule metadataRule) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entry := map[string]string{key: entries[key]}
		if hasFluxVariable(entry) {
			continue
		}
		// A checker's error has the form "field: reason", so with this for a field it reads like any other note.
		checker := &check.Checker{}
		rule(checker, "not carried", entry)
		if err := checker.Err(); err != nil {
			c.notes.add(path+"."+key, "%v", err)
			delete(entries, key)
		}
	}
}
