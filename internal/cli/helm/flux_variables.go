package helm

import (
	"fmt"
	"strconv"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// hasFluxVariable reports whether a value holds, at any depth, a variable such as ${DOMAIN}. Flux substitutes those
// before it applies a manifest, so the import keeps them as they are written, and can't judge the value.
func hasFluxVariable(value any) bool { return len(manifest.Variables(value)) > 0 }

// awaitsSubstitution reports whether a field can be judged only once Flux has substituted its variables.
func awaitsSubstitution(o *manifest.Object, field string) bool {
	value, err := fieldpath.Pave(o.Object).GetValue(field)
	if err != nil {
		// Whether a missing field is a fault may depend on any other field.
		return hasFluxVariable(o.Object)
	}
	return hasFluxVariable(value)
}

// placeholders carry Flux's variables through Go fields that hold only numbers. In `replicaCount: ${REPLICAS}` the
// variable is swapped for an unlikely number before decoding, and swapped back in the finished manifest.
//
// The map has the text of each variable by the digits of its number.
type placeholders map[string]string

// firstPlaceholder is a number that nobody writes. It fits 32 bits, and ends in 1 so that a quantity keeps its
// spelling, where 1000 would become 1k.
const firstPlaceholder = 1_987_000_001

// add returns a new number that stands for a text with a variable.
func (p placeholders) add(text string) int {
	number := firstPlaceholder + 10*len(p)
	p[strconv.Itoa(number)] = text
	return number
}

// restore puts the variables back, in place.
func (p placeholders) restore(fields tree) {
	replaceLeaves(fields, func(leaf any) any {
		// A quantity has made a string of the number, so the two are compared as text.
		if text, ok := p[fmt.Sprint(leaf)]; ok {
			return text
		}
		return leaf
	})
}
