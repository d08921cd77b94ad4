package function

import (
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/coderplane/coderplane/internal/function/observed"
)

// requirements asks Crossplane to fetch some objects, and then to call the function again.
func requirements(selectors []Selector) *fnv1.Requirements {
	if len(selectors) == 0 {
		return nil
	}
	byName := make(map[string]*fnv1.ResourceSelector, len(selectors))
	for _, selector := range selectors {
		byName[requirementName(selector)] = resourceSelector(selector)
	}
	return &fnv1.Requirements{Resources: byName}
}

// fetcher reads Crossplane's answers to the requirements of the call before.
func (f *Function) fetcher(req *fnv1.RunFunctionRequest) observed.Fetcher {
	return func(selector Selector) ([]observed.Resource, bool) {
		answer, fetched := req.GetRequiredResources()[requirementName(selector)]
		if f.answer != nil {
			answer, fetched = f.answer(selector), true
		}
		var found []observed.Resource
		for _, item := range answer.GetItems() {
			found = append(found, readResource(item))
		}
		return found, fetched
	}
}

// requirementName spells out the whole selector. Crossplane answers by name, so under a shorter one the answer for
// an earlier selector could pass for that of this one.
func requirementName(selector Selector) string {
	match := selector.Name
	if selector.Label != "" {
		match = selector.Label + "=" + selector.Value
	}
	return strings.Join([]string{selector.APIVersion, selector.Kind, selector.Namespace, match}, "/")
}

func resourceSelector(selector Selector) *fnv1.ResourceSelector {
	out := &fnv1.ResourceSelector{ApiVersion: selector.APIVersion, Kind: selector.Kind}
	if selector.Namespace != "" {
		out.Namespace = new(selector.Namespace)
	}
	if selector.Label == "" {
		out.Match = &fnv1.ResourceSelector_MatchName{MatchName: selector.Name}
		return out
	}
	labels := &fnv1.MatchLabels{Labels: map[string]string{selector.Label: selector.Value}}
	out.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: labels}
	return out
}
