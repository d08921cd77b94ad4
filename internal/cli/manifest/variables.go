package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
)

// variableStart matches the start of what a Kustomization's postBuild substitutes, or the $$ that it leaves alone.
// Terraform's ${var.name} is no such variable.
var variableStart = regexp.MustCompile(`\$\$|\$\{(\w+)[^\w.(\[]`)

// Variables returns the names of Flux's variables anywhere in a value, sorted and each once.
func Variables(value any) []string {
	text, _ := json.Marshal(value) // It came from JSON.
	var names []string
	for _, match := range variableStart.FindAllSubmatch(text, -1) {
		if name := match[1]; name != nil {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
