package helm

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// variableStart matches the start of what a Kustomization's postBuild substitutes, or the $$ that it leaves alone.
var variableStart = regexp.MustCompile(`\$\$|\$\{(\w+)`)

// variablesIn returns the names of Flux's variables anywhere in a value, in order.
func variablesIn(value any) []string {
	text, _ := json.Marshal(value) // It came from JSON.
	var names []string
	for _, m := range variableStart.FindAllSubmatch(text, -1) {
		if m[1] != nil {
			names = append(names, string(m[1]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func hasVariable(value any) bool { return len(variablesIn(value)) > 0 }

// awaitsVariable reports whether a field can be judged only after substitution. One that o lacks may depend on any.
func awaitsVariable(o *manifest.Object, field string) bool {
	value, err := fieldpath.Pave(o.Object).GetValue(field)
	if err != nil {
		value = o.Object
	}
	return hasVariable(value)
}

// standIns carry variables through the Go types that hold only numbers. They map each number to its variable.
type standIns map[string]string

// number returns one that nobody writes. It fits 32 bits, and ends in 1 so that a quantity keeps its spelling.
func (s standIns) number(text string) int {
	n := 1_987_000_001 + 10*len(s)
	s[strconv.Itoa(n)] = text
	return n
}

// restore puts the variables back.
func (s standIns) restore(node any) any {
	switch node := node.(type) {
	case tree:
		for key, child := range node {
			node[key] = s.restore(child)
		}
	case []any:
		for i, item := range node {
			node[i] = s.restore(item)
		}
	default:
		if text, ok := s[fmt.Sprint(node)]; ok {
			return text
		}
	}
	return node
}
