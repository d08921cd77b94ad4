// Package validation refuses a spec that is wrong, before anything is decided from it.
//
// The API server has validated what the user wrote, but not a Composition's defaults, nor the two together. So the
// merged spec is held to the XRD here once more. The checks that no schema can make follow, and each kind and part has
// those in its own validate.go. messages.go turns the API server's faults into a field and a cure.
//
// A spec that passes can be composed, and may still not work. The review.go of each kind and part looks for such
// mistakes, and judge.go says which of them are refused and which get a warning.
package validation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/xrd"
)

// Validate returns a refusal for the first fault of a merged spec, or nil. The checks in Go run only on a spec that
// fits its schema.
func Validate[Spec any](in *plan.Input[Spec], checks func(*check.Checker)) error {
	if !Accepted(in.Composite) {
		if err := againstSchema(in); err != nil {
			return err
		}
	}

	checker := &check.Checker{}
	checks(checker)
	if err := checker.Err(); err != nil {
		return plan.Refuse(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return nil
}

// Accepted reports whether an earlier pass has accepted this very spec, defaults included. Such a spec is not held to
// the schema again. That makes a pass at rest cheap, and lets what an earlier release accepted run on under a newer
// rule. withoutRatcheted does the same after an edit.
//
// The answer comes from the status, which a tenant can write. So a check that guards others, such as a limit on the
// function's work or a reserved annotation, must not depend on it.
func Accepted(composite plan.Composite) bool {
	if composite.Unchanged() {
		return true
	}
	// The first release stored no hash of the spec, so only its condition shows that it has refused an edit.
	return composite.Unedited() && composite.WasValid
}

// againstSchema returns a refusal for the first rule of the XRD that the merged spec breaks, or nil.
func againstSchema[Spec any](in *plan.Input[Spec]) error {
	faults, err := findFaults(in.Composite.Kind, &in.Spec)
	if err != nil {
		return err
	}
	faults = slices.DeleteFunc(faults, concernsOnlyTheUser)
	if len(faults) > 0 && in.Composite.WasValid {
		faults, err = withoutRatcheted(in, faults)
		if err != nil {
			return err
		}
	}

	if len(faults) == 0 {
		return nil
	}
	first := slices.MinFunc(faults, compareFaults)
	return plan.Invalid(first.Field, "%s", cure(first))
}

// findFaults validates a spec as its Go type holds it. An empty string in a Composition's defaults is then as absent
// as it is to the rest of the function.
func findFaults(kind string, spec any) (field.ErrorList, error) {
	definition, err := xrd.Define(kind)
	if err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	if err != nil {
		return nil, fmt.Errorf("cannot convert the spec: %w", err)
	}
	// CEL's budget bounds the work. A deadline would make the answer depend on the clock.
	faults, err := definition.Validate(context.Background(), map[string]any{"spec": fields}, nil)
	return faults.Invalid, err
}

// withoutRatcheted drops the faults that the user's own spec has too. The API server lets such a fault through only in
// a value that it stored before the rule existed, and that the edit has left alone. Kubernetes calls that ratcheting.
// The composite has run with that value, so an edit of another field must not stop it.
func withoutRatcheted[Spec any](in *plan.Input[Spec], faults field.ErrorList) (field.ErrorList, error) {
	var written Spec
	if err := in.UserSpec(&written); err != nil {
		return nil, fmt.Errorf("cannot read the spec without its defaults: %w", err)
	}
	ratcheted, err := findFaults(in.Composite.Kind, &written)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(faults, func(fault *field.Error) bool {
		return slices.ContainsFunc(ratcheted, func(other *field.Error) bool { return compareFaults(fault, other) == 0 })
	}), nil
}

// rulesForTheUser are the rules that refuse a field for being of no use beside another, by the start of their
// messages. A user should learn of that, but a default of no use is simply ignored, since no user can remove it.
var rulesForTheUser = []string{
	"two database sources: remove either database or",
	"an existing key fixes the tags and the organization",
}

func concernsOnlyTheUser(fault *field.Error) bool {
	return slices.ContainsFunc(rulesForTheUser, func(start string) bool { return strings.HasPrefix(fault.Detail, start) })
}

// compareFaults gives faults an order, so that a message stays the same between passes. A list that is too long comes
// first, since it would be a waste to mend entries that have to go.
func compareFaults(a, b *field.Error) int {
	rank := func(fault *field.Error) int {
		if fault.Type == field.ErrorTypeTooMany {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Detail, b.Detail))
}
