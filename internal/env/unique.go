package env

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Unique returns one variable of each name, as server-side apply needs. They come to what the kubelet would make of
// them all: X=a and then X=$(X),b give X=a,b.
func Unique(vars []corev1.EnvVar) (unique []corev1.EnvVar) {
	last := lastOfEach(vars)
	// hidden has the text for each reference to a variable that a later one replaces.
	hidden, unused := map[string]string{}, map[string]bool{}
	for i, e := range vars {
		budget := maxExpanded
		e.Value = reference.ReplaceAllStringFunc(e.Value, func(ref string) string {
			text, ok := hidden[ref]
			if budget -= len(text); !ok || budget < 0 {
				return ref
			}
			delete(unused, text)
			return text
		})
		switch ref := "$(" + e.Name + ")"; {
		case last[e.Name] == i:
			delete(hidden, ref)
		case e.ValueFrom == nil:
			hidden[ref] = e.Value
			continue
		default: // Only the kubelet may read it, so it stays under another name.
			e.Name = fmt.Sprintf("REPLACED_%d_%s", i, e.Name)
			hidden[ref] = "$(" + e.Name + ")"
			unused[hidden[ref]] = true
		}
		unique = append(unique, e)
	}
	return slices.DeleteFunc(unique, func(e corev1.EnvVar) bool { return unused["$("+e.Name+")"] })
}

func lastOfEach(vars []corev1.EnvVar) map[string]int {
	last := make(map[string]int, len(vars))
	for i, e := range vars {
		last[e.Name] = i
	}
	return last
}
