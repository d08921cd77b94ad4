package helm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// applicationSetSpec holds the fields of an ApplicationSet that decide which Applications it generates.
type applicationSetSpec struct {
	// Generators of another kind than list ask a cluster or a repository, so their parameters are unknown.
	Generators []struct {
		List struct {
			Elements []tree `json:"elements"`
			Template tree   `json:"template"`
		} `json:"list"`
		Selector tree `json:"selector"`
	} `json:"generators"`
	Template      tree   `json:"template"`
	TemplatePatch string `json:"templatePatch"`
}

// readApplicationSet returns the releases of Coder in the Applications that a set generates. It fails if it takes
// Argo CD to tell what those are.
func readApplicationSet(set *manifest.Object, in *input) ([]Release, error) {
	var typed struct {
		Spec applicationSetSpec `json:"spec"`
	}
	if _, err := unmarshal(set.Object, &typed); err != nil {
		return nil, err
	}

	var all []Release
	elements, known := typed.Spec.elements()
	for _, element := range elements {
		app := &manifest.Object{Object: merge(runtime.DeepCopyJSON(typed.Spec.Template))}
		app.SetKind("Application")
		app.SetName(cmp.Or(app.GetName(), set.GetName()))
		fillParameters(app.Object, element)
		releases, err := readArgo(app, in)
		if err == nil && len(releases) == 0 {
			continue
		}
		// The name and the cluster are no part of the output, and a flag can give the namespace. So those may stay open.
		spec := manifest.Child(app.Object, "spec")
		isOpen := hasAction(spec["source"]) || hasAction(spec["sources"])
		if isOpen || !known {
			return nil, errors.New(msgApplicationSet)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, releases...)
	}
	return all, nil
}

// elements returns the parameters of each Application, which are empty for a generator that is no list. known is false
// if more than parameters tells the Applications apart.
func (s applicationSetSpec) elements() (elements []tree, known bool) {
	known = s.TemplatePatch == ""
	for _, generator := range s.Generators {
		elements = append(elements, generator.List.Elements...)
		if len(generator.List.Elements) == 0 {
			elements = append(elements, tree{})
		}
		// The API server stores an empty template in each generator.
		overrides := len(leaves(generator.List.Template)) > 0
		known = known && !overrides && generator.Selector == nil
	}
	if len(elements) == 0 {
		return []tree{{}}, known
	}
	return elements, known
}

var (
	// parameter matches {{team}}, and the {{ .team }} of goTemplate.
	parameter = regexp.MustCompile(`\{\{\s*\.?([\w.-]+)\s*\}\}`)
	action    = regexp.MustCompile(`\{\{`)
)

// fillParameters replaces, in place, each parameter that an element has.
func fillParameters(fields, element tree) {
	replaceLeaves(fields, func(leaf any) any {
		text, ok := leaf.(string)
		if !ok {
			return leaf
		}
		return parameter.ReplaceAllStringFunc(text, func(match string) string {
			name := parameter.FindStringSubmatch(match)[1]
			if value, ok := element[name].(string); ok {
				return value
			}
			value, err := fieldpath.Pave(element).GetValue(name)
			if err != nil {
				return match
			}
			return fmt.Sprint(value)
		})
	})
}

// hasAction reports whether a value still holds a part of a template, at any depth.
func hasAction(value any) bool {
	for _, leaf := range leaves(value) {
		if text, ok := leaf.(string); ok && action.MatchString(text) {
			return true
		}
	}
	return false
}
