// Package compose turns a composite's spec, a platform team's Settings and the observed state into a Plan.
//
// Each kind has a package below this one, and this one gives it a typed spec. settings.go reads the Composition's
// input, defaults.go merges the user's spec over the defaults in that, and quantities.go refuses what is unsafe to
// decode. observe.go completes what is known of the composite itself. The kind then validates the merged spec.
package compose

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/compose/controlplane"
	"github.com/coderplane/coderplane/internal/function/compose/provisioner"
	"github.com/coderplane/coderplane/internal/function/compose/proxy"
	"github.com/coderplane/coderplane/internal/function/compose/workspaceaccess"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// A Request is a composite before its kind gives it a type. Nothing past this package sees it.
type Request struct {
	Observed *observed.State
	// Claimed is true for the XR of a claim.
	Claimed bool
	// Choice is how the XR chose its Composition.
	Choice Choice

	// Spec is what the user wrote, and Settings the function's input in the Composition, or nil.
	Spec     map[string]any
	Settings map[string]any
	// Status decodes the status that the last pass wrote.
	Status func(into any) error
}

// Compose returns the Plan for a composite of any of our kinds. An error in what someone wrote is a plan.Refusal.
func Compose(request Request) (*plan.Plan, error) {
	switch kind := request.Observed.Composite.Kind; kind {
	case v1alpha1.KindControlPlane:
		return composeKind(request, controlplane.Compose)
	case v1alpha1.KindWorkspaceProxy:
		return composeKind(request, proxy.Compose)
	case v1alpha1.KindProvisioner:
		return composeKind(request, provisioner.Compose)
	case v1alpha1.KindWorkspaceAccess:
		return composeKind(request, workspaceaccess.Compose)
	default:
		return nil, fmt.Errorf("cannot compose the kind %q", kind)
	}
}

// composeKind gives a request the types of a kind, and calls the kind's Compose.
func composeKind[Spec, Status any](
	request Request, compose func(*observed.State, plan.Input[Spec], Status) (*plan.Plan, error),
) (*plan.Plan, error) {
	in, merged, err := readInput[Spec](request)
	if err != nil {
		return nil, withAccessUnknown(request.Observed, err)
	}

	var last Status
	if err := cmp.Or(request.Status(&last), observeComposite(request, merged)); err != nil {
		return nil, fmt.Errorf("cannot read the composite's status: %w", err)
	}
	in.Composite = request.Observed.Composite
	warnings := observeChoice(request)

	result, err := compose(request.Observed, in, last)
	if err != nil {
		return nil, err
	}
	result.Warn(warnings...)
	return result, nil
}

// readInput returns the Settings and the user's spec over their defaults, and that spec once more without its type.
func readInput[Spec any](request Request) (plan.Input[Spec], map[string]any, error) {
	composite := request.Observed.Composite
	settings, defaults, err := readSettings[Spec](request.Settings)
	if err != nil {
		const message = "the Composition's input: %v: ask the platform team to correct it"
		return plan.Input[Spec]{}, nil, plan.Refuse(v1alpha1.ReasonInvalidSettings, message, err)
	}
	personalize(defaults, composite.Name, composite.Namespace)

	user := withoutCrossplane(request.Spec)
	merged := overlay(defaults, user, composite.Kind, "")
	if err := refuseHugeQuantities(merged); err != nil {
		return plan.Input[Spec]{}, nil, err
	}
	resolveConflicts(merged, user)

	in := plan.Input[Spec]{
		Settings: settings,
		UserSet:  func(path ...string) bool { return valueAt(user, path...) != nil },
		UserSpec: func(into *Spec) error { return decode(user, into) },
	}
	if err := decode(merged, &in.Spec); err != nil {
		return plan.Input[Spec]{}, nil, plan.Invalid("spec", "%v", err)
	}
	return in, merged, nil
}

// withAccessUnknown completes the refusal of a spec that can't even be read. Nobody can tell what access such a spec
// takes away, so the message names all that it might.
func withAccessUnknown(state *observed.State, refusal error) error {
	kind := state.Composite.Kind
	letsPeopleIn := kind == v1alpha1.KindControlPlane || kind == v1alpha1.KindWorkspaceProxy
	if !letsPeopleIn || len(state.Keys) == 0 {
		return refusal
	}
	return plan.StillOpen(refusal, []string{"any route, load balancer or administrator that it removes"})
}

// decode goes through JSON, whose strict decoder names an unknown field or a wrong type.
func decode(from map[string]any, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return check.Decode(data, into)
}
