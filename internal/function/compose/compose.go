// Package compose turns a composite's spec, a platform team's Settings and the observed state into a Plan.
package compose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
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
	Choice  Choice

	Spec     map[string]any
	Settings map[string]any
	// Status decodes the status that the last pass wrote.
	Status func(into any) error
}

var kinds = map[string]func(Request) (*plan.Plan, error){
	v1alpha1.KindControlPlane:    composer(v1alpha1.KindControlPlane, controlplane.Compose),
	v1alpha1.KindWorkspaceProxy:  composer(v1alpha1.KindWorkspaceProxy, proxy.Compose),
	v1alpha1.KindProvisioner:     composer(v1alpha1.KindProvisioner, provisioner.Compose),
	v1alpha1.KindWorkspaceAccess: composer(v1alpha1.KindWorkspaceAccess, workspaceaccess.Compose),
}

// Compose returns the Plan for a composite of any of our kinds. An error in what someone wrote is a plan.Refusal.
func Compose(r Request) (*plan.Plan, error) {
	if compose, ours := kinds[r.Observed.Composite.Kind]; ours {
		return compose(r)
	}
	return nil, fmt.Errorf("cannot compose the kind %q", r.Observed.Composite.Kind)
}

// composer gives a request the types of a kind.
func composer[Spec, Status any](
	kind string, compose func(*observed.State, plan.Input[Spec], Status) (*plan.Plan, error),
) func(Request) (*plan.Plan, error) {
	limits := limitsOf(kind)
	return func(r Request) (*plan.Plan, error) {
		r.Spec = withoutCrossplane(r.Spec)
		in := plan.Input[Spec]{UserSet: func(path ...string) bool { return valueAt(r.Spec, path) != nil }}
		defaults, err := readSettings[Spec](r, &in.Settings)
		if err != nil {
			const message = "the Composition's input: %v: ask the platform team to correct it"
			return nil, unread(r, plan.Refuse(v1alpha1.ReasonInvalidSettings, message, err))
		}
		spec := overlay(defaults, r.Spec, kind, "")
		if err := limits().check(spec); err != nil {
			return nil, unread(r, err)
		}
		fitResources(spec, r.Spec, "resources")
		fitResources(spec, r.Spec, "database", "resources")
		fitResources(spec, r.Spec, "database", "backup", "objectStore", "sidecarResources")
		dropDisabled(spec, "expose")
		dropDisabled(valueAt(spec, []string{"database"}), "backup")
		if err := decode(spec, &in.Spec); err != nil {
			return nil, unread(r, plan.Invalid("spec", "%v", err))
		}
		var last Status
		if err := cmp.Or(r.Status(&last), observeComposite(r, spec)); err != nil {
			return nil, fmt.Errorf("cannot read the composite's status: %w", err)
		}
		in.Composite = r.Observed.Composite
		advice := observeChoice(r)
		p, err := compose(r.Observed, in, last)
		if err == nil {
			p.Warn(advice...)
		}
		return p, err
	}
}

// unread completes the refusal of a spec that can't even be read, so that nobody can tell what access it takes away.
func unread(r Request, refusal error) error {
	kind := r.Observed.Composite.Kind
	letsPeopleIn := kind == v1alpha1.KindControlPlane || kind == v1alpha1.KindWorkspaceProxy
	if !letsPeopleIn || len(r.Observed.Keys) == 0 {
		return refusal
	}
	return plan.StillOpen(refusal, []string{"any route, load balancer or administrator that it removes"})
}

// confirmable matches the word for every upgrade, a version with its patch number, and an image.
var confirmable = regexp.MustCompile(`^(` + input.AnyUpgrade + `|v?\d+\.\d+\.\d+(-rc\.\d+)?|\S+[/:@]\S+)$`)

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
	if s.ConfirmUpgrade != "" && !confirmable.MatchString(s.ConfirmUpgrade) {
		const message = "confirmUpgrade: %.64q is neither a version such as v2.38.6, nor a whole image, nor %q"
		return nil, fmt.Errorf(message, s.ConfirmUpgrade, input.AnyUpgrade)
	}
	if s.Defaults == nil {
		return nil, nil
	}
	// Checked alone, since a mistake that this user's spec overrides would hit the next user.
	if err := check.Decode(s.Defaults.Raw, new(Spec)); err != nil {
		return nil, fmt.Errorf("defaults: %w", err)
	}
	defaults, _ := r.Settings["defaults"].(map[string]any)
	personalize(defaults, r.Observed.Composite.Name, r.Observed.Composite.Namespace)
	return defaults, nil
}

func decode(from map[string]any, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return check.Decode(data, into)
}
