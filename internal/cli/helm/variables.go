package helm

import (
	"fmt"
	"strconv"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

func hasVariable(value any) bool { return len(manifest.Variables(value)) > 0 }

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
