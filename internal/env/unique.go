package env

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Unique returns one variable of each name, as server-side apply needs. They come to what the kubelet would make of
// them all: X=a and then X=$(X),b give X=a,b.
//
// Of each name the last variable stays, and the text of an earlier one is written into whatever refers to it. An
// earlier one that comes from a Secret has no text that may be written, so it stays under another name.
func Unique(vars []corev1.EnvVar) []corev1.EnvVar {
	last := lastOfEach(vars)
	// replacements has the text for each reference to a variable that doesn't stay.
	replacements := map[string]string{}
	// unused has a reference to each renamed variable that nothing has referred to so far.
	unused := map[string]bool{}

	var unique []corev1.EnvVar
	for i, variable := range vars {
		variable.Value = replaceReferences(variable.Value, replacements, unused)
		reference := referenceTo(variable.Name)
		switch {
		case last[variable.Name] == i:
			delete(replacements, reference)
			unique = append(unique, variable)
		case variable.ValueFrom == nil:
			replacements[reference] = variable.Value
		default:
			variable.Name = fmt.Sprintf("REPLACED_%d_%s", i, variable.Name)
			replacements[reference] = referenceTo(variable.Name)
			unused[referenceTo(variable.Name)] = true
			unique = append(unique, variable)
		}
	}
	return slices.DeleteFunc(unique, func(variable corev1.EnvVar) bool { return unused[referenceTo(variable.Name)] })
}

// replaceReferences returns a value with the replacements written in, and takes each that it writes out of unused.
func replaceReferences(value string, replacements map[string]string, unused map[string]bool) string {
	budget := maxExpanded
	return references.ReplaceAllStringFunc(value, func(reference string) string {
		text, found := replacements[reference]
		budget -= len(text)
		if !found || budget < 0 {
			return reference
		}
		delete(unused, text)
		return text
	})
}

// lastOfEach returns the position of the last variable of each name.
func lastOfEach(vars []corev1.EnvVar) map[string]int {
	last := make(map[string]int, len(vars))
	for i, variable := range vars {
		last[variable.Name] = i
	}
	return last
}
