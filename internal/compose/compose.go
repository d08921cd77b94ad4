// Package compose turns a composite's spec, a platform team's Settings and the observed state into a Plan.
package compose

import (
	"encoding/json"
	"fmt"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/compose/controlplane"
	"github.com/coderplane/coderplane/internal/compose/provisioner"
	"github.com/coderplane/coderplane/internal/compose/proxy"
	"github.com/coderplane/coderplane/internal/compose/workspaceaccess"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/plan"
)

// A Request is a composite before its kind gives it a type. Nothing past this package sees it.
type Request struct {
	Observed *plan.Observed
	// Spec is without Crossplane's own fields.
	Spec     map[string]any
	Settings map[string]any
	// Status decodes the status that the last pass wrote.
	Status func(into any) error
}

// Compose returns the Plan for a composite of any of our kinds. An error in what someone wrote is a plan.Refusal.
func Compose(r Request) (*plan.Plan, error) {
	switch r.Observed.Kind {
	case v1alpha1.KindControlPlane:
		return run(r, controlplane.Compose)
	case v1alpha1.KindWorkspaceProxy:
		return run(r, proxy.Compose)
	case v1alpha1.KindProvisioner:
		return run(r, provisioner.Compose)
	case v1alpha1.KindWorkspaceAccess:
		return run(r, workspaceaccess.Compose)
	}
	return nil, fmt.Errorf("cannot compose the kind %q", r.Observed.Kind)
}

func run[Spec, Status any](r Request, compose func(*plan.Plan, *plan.Input[Spec, Status]) (Status, error)) (*plan.Plan, error) {
	in := &plan.Input[Spec, Status]{UserSet: func(path ...string) bool { return isSet(r.Spec, path) }}

	defaults, err := readSettings[Spec](r, &in.Settings)
	if err != nil {
		return nil, plan.Refuse(v1alpha1.ReasonInvalidSettings, "the Composition's input: %v: ask the platform team to correct it", err)
	}
	if err := checkQuantities(r.Spec); err != nil {
		return nil, err
	}
	if err := decode(overlay(defaults, r.Spec, r.Observed.Kind, ""), &in.Spec); err != nil {
		return nil, plan.Invalid("spec", "%v", err)
	}
	if err := r.Status(&in.Last); err != nil {
		return nil, fmt.Errorf("cannot read the composite's status: %w", err)
	}

	p := plan.New(r.Observed)
	if p.Status, err = compose(p, in); err != nil {
		return nil, err
	}
	return p, nil
}

// readSettings returns the defaults for this composite.
func readSettings[Spec any](r Request, s *input.Settings) (map[string]any, error) {
	if r.Settings == nil {
		return nil, nil
	}
	if err := decode(r.Settings, s); err != nil {
		return nil, err
	}
	if s.APIVersion != input.APIVersion || s.Kind != input.KindSettings {
		return nil, fmt.Errorf("must have apiVersion %s and kind %s", input.APIVersion, input.KindSettings)
	}
	if s.Defaults == nil {
		return nil, nil
	}
	// Checked alone, since a mistake that this user's spec overrides would hit the next user.
	if err := check.Decode(s.Defaults.Raw, new(Spec)); err != nil {
		return nil, fmt.Errorf("defaults: %w", err)
	}
	defaults, _ := r.Settings["defaults"].(map[string]any)
	personalize(defaults, r.Observed.Name, r.Observed.Namespace)
	return defaults, nil
}

func decode(from map[string]any, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return check.Decode(data, into)
}
