package render

import (
	"cmp"
	"fmt"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// keySubstitute is the label or annotation with which an object opts out, as one with Terraform in it must.
const keySubstitute = "kustomize.toolkit.fluxcd.io/substitute"

const msgCannotSubstitute = "cannot substitute in %s: %w: give each variable with --substitute, " +
	"and write $${ where a ${ must stay"

// substitute does to an object what Flux does after a build. Like Flux, it does nothing if it is given no variables.
//
// The user need only give the variables of our own objects. In any other object, a variable with no value is empty,
// and a substitution that fails leaves the object as it was.
func substitute(object *manifest.Object, variables map[string]string, budget *manifest.Budget) error {
	if len(variables) == 0 || optsOut(object) {
		return nil
	}
	text, err := manifest.Marshal(object)
	if err != nil {
		return err
	}

	ours := admission.Ours(object)
	var limitErr error
	substituted, err := expand(string(text), func(name string) (string, bool) {
		value, given := variables[name]
		limitErr = cmp.Or(limitErr, budget.SpendText(value))
		if limitErr != nil {
			return "", false
		}
		return value, given || !ours
	})
	if limitErr != nil {
		return fmt.Errorf("cannot substitute in %s: %w", manifest.Name(object), limitErr)
	}
	if err != nil {
		if ours {
			return fmt.Errorf(msgCannotSubstitute, manifest.Name(object), err)
		}
		return nil
	}
	if len(substituted) != 1 {
		return fmt.Errorf("cannot substitute in %s: a value ends the document", manifest.Name(object))
	}
	object.Object = substituted[0].Object
	return nil
}

func optsOut(object *manifest.Object) bool {
	return object.GetLabels()[keySubstitute] == "disabled" || object.GetAnnotations()[keySubstitute] == "disabled"
}

// expand replaces the variables in a manifest, and parses the result.
func expand(text string, lookup func(name string) (value string, known bool)) ([]*manifest.Object, error) {
	expanded, err := envsubst.Eval(text, lookup)
	if err != nil {
		return nil, err
	}
	return manifest.Parse([]byte(expanded))
}
