package function

import (
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/coderplane/coderplane/internal/function/observed"
)

// requirementName holds the whole selector, since Crossplane answers last pass's requirements by name.
func requirementName(s observed.Selector) string {
	what := s.Name
	if s.Label != "" {
		what = s.Label + "=" + s.Value
	}
	return strings.Join([]string{s.APIVersion, s.Kind, s.Namespace, what}, "/")
}

func requirements(selectors []observed.Selector) *fnv1.Requirements {
	if len(selectors) == 0 {
		return nil
	}
	r := &fnv1.Requirements{Resources: make(map[string]*fnv1.ResourceSelector, len(selectors))}
	for _, s := range selectors {
		selector := &fnv1.ResourceSelector{ApiVersion: s.APIVersion, Kind: s.Kind}
		selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: s.Name}
		if s.Label != "" {
			labels := &fnv1.MatchLabels{Labels: map[string]string{s.Label: s.Value}}
			selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: labels}
		}
		if s.Namespace != "" {
			selector.Namespace = &s.Namespace
		}
		r.Resources[requirementName(s)] = selector
	}
	return r
}

func fetcher(req *fnv1.RunFunctionRequest) observed.Fetcher {
	return func(s observed.Selector) ([]observed.Resource, bool) {
		answer, fetched := req.GetRequiredResources()[requirementName(s)]
		var found []observed.Resource
		for _, item := range answer.GetItems() {
			found = append(found, readResource(item))
		}
		return found, fetched
	}
}
