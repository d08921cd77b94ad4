package controlplane

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
)

type (
	request = plan.Input[v1alpha1.CoderControlPlaneSpec]
	status  = v1alpha1.CoderControlPlaneStatus
)

// Compose returns the plan of a control plane. last is the status that the composite has.
func Compose(state *observed.State, in request, last status) (*plan.Plan, error) {
	result, err := compose(state, in, last)
	if err != nil {
		// Nothing of a refused spec is applied. Whoever has removed a route or an administrator must not take that for done.
		withdrawn := withdraw(newSpec(in), observeAccess(state))
		return nil, plan.StillOpen(err, withdrawn.stillOpen())
	}
	return result, nil
}

func compose(state *observed.State, in request, last status) (*plan.Plan, error) {
	if err := validate(&in); err != nil {
		return nil, err
	}
	spec, facts := observe(state, newSpec(in), last)
	decision, err := decide(spec, facts)
	if err != nil {
		return nil, err
	}
	warnings, err := review(newSpec(in), facts)
	if err != nil {
		return nil, err
	}
	objects := state.Compare(build(spec, decision))
	result := report(spec, facts, decision, objects)
	result.Warn(warnings...)
	return result, nil
}
