package engine

import (
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

// A Selector is a resource that the function requires: an object by its name, or those with a label.
type Selector = function.Selector

// fetchRequired answers each of the function's requirements. The answer is empty if nothing matches, which is how the
// function tells an object that is missing from one that has yet to be fetched.
func (e InProcess) fetchRequired(req Request, requirements *fnv1.Requirements) (map[string]*fnv1.Resources, error) {
	answers := map[string]*fnv1.Resources{}
	for name, required := range requirements.GetResources() {
		answer, err := e.answer(req, selectorOf(required))
		if err != nil {
			return nil, err
		}
		answers[name] = answer
	}
	return answers, nil
}

func (e InProcess) answer(req Request, selector Selector) (*fnv1.Resources, error) {
	if e.OnRequire != nil {
		e.OnRequire(selector)
	}
	answer := &fnv1.Resources{}
	for _, object := range req.find(selector) {
		resource, err := asResource(object)
		if err != nil {
			return nil, err
		}
		answer.Items = append(answer.Items, resource)
	}
	return answer, nil
}

func selectorOf(required *fnv1.ResourceSelector) Selector {
	selector := Selector{
		TypeMeta:  metav1.TypeMeta{APIVersion: required.GetApiVersion(), Kind: required.GetKind()},
		Namespace: required.GetNamespace(),
		Name:      required.GetMatchName(),
	}
	// The function never matches on more than one label.
	for label, value := range required.GetMatchLabels().GetLabels() {
		selector.Label = label
		selector.Value = value
	}
	return selector
}

// find returns the objects of the request that a selector picks, in the order of their names. A required one counts
// before an observed one.
func (r Request) find(selector Selector) []*manifest.Object {
	byName := map[string]*manifest.Object{}
	for _, object := range slices.Concat(r.Observed, r.Required.find(selector)) {
		if selects(selector, object) {
			byName[object.GetName()] = object
		}
	}

	var found []*manifest.Object
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		found = append(found, byName[name])
	}
	return found
}

func selects(selector Selector, object *manifest.Object) bool {
	if object.Object["kind"] != selector.Kind || object.Object["apiVersion"] != selector.APIVersion {
		return false
	}
	return object.GetNamespace() == selector.Namespace && matches(selector, object)
}
