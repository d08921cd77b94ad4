package helm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

// validate refuses a composite that a cluster with no policy would refuse, whatever its variables of Flux come to hold.
// It adds a note for each field that the function would warn of.
func validate(ctx context.Context, o *manifest.Object, notes *Notes) error {
	if !admission.Ours(o) {
		return nil
	}
	// As in a cluster, the API server has the first word, and then the function.
	faults := certainFaults(o, admit(ctx, o.DeepCopy()))
	if len(faults) == 0 {
		warnings, refusal := function.Validate(o.DeepCopy())
		faults = certainFaults(o, refusal)
		// A refusal comes with no warnings, so one that a substitution may cure would hide those about Coder's settings.
		if refusal != nil && len(faults) == 0 {
			warnings, refusal = function.Validate(settingsAlone(o))
			faults = certainFaults(o, faultsOfSettings(refusal))
			warnings = slices.DeleteFunc(warnings, func(warning string) bool { return !isAboutSettings(warning) })
		}
		noteWarnings(o, warnings, notes)
	}
	if len(faults) > 0 {
		return fmt.Errorf(msgRefused, manifest.Name(o), strings.Join(faults, "\n  "))
	}
	return nil
}

// noteWarnings passes on the warnings of the form "field: advice." The others are about a cluster that runs the spec.
func noteWarnings(o *manifest.Object, warnings []string, notes *Notes) {
	for _, warning := range warnings {
		field, advice, _ := strings.Cut(warning, ": ")
		namesField := strings.HasPrefix(field, "spec.") && !strings.Contains(field, " ")
		if namesField && !awaitsSubstitution(o, field) {
			notes.add(manifest.Name(o)+" "+field, "%s", strings.TrimSuffix(advice, "."))
		}
	}
}

// admit checks a composite against its XRD.
func admit(ctx context.Context, o *manifest.Object) error {
	def, err := admission.Define(o.GetKind())
	if err != nil {
		return err
	}
	return def.Admit(ctx, o)
}

// certainFaults returns the lines of a refusal, each of the form "field: reason", that no substitution can cure.
func certainFaults(o *manifest.Object, refusal error) []string {
	if refusal == nil {
		return nil
	}
	var faults []string
	for fault := range strings.SplitSeq(refusal.Error(), "\n") {
		field, _, _ := strings.Cut(fault, ": ")
		if form := placeholderIn(leaves(o.Object)[field]); form != "" {
			faults = append(faults, field+": "+fmt.Sprintf(msgPlaceholder, form))
		} else if !awaitsSubstitution(o, field) {
			faults = append(faults, fault)
		}
	}
	return faults
}

// settingsAlone returns a composite without the fields that have a variable of Flux, other than Coder's settings.
func settingsAlone(o *manifest.Object) *manifest.Object {
	o = o.DeepCopy()
	maps.DeleteFunc(manifest.Child(o.Object, "spec"), func(field string, value any) bool {
		return hasFluxVariable(value) && !isAboutSettings("spec."+field)
	})
	return o
}

// faultsOfSettings drops a refusal that is about anything else, since it may be of a field that was left out.
func faultsOfSettings(refusal error) error {
	if refusal == nil || !isAboutSettings(refusal.Error()) {
		return nil
	}
	return refusal
}

func isAboutSettings(finding string) bool {
	startsWith := func(field string) bool { return strings.HasPrefix(finding, field) }
	return slices.ContainsFunc([]string{"spec.extraEnv", "spec.envFrom", "spec.extraArgs"}, startsWith)
}
