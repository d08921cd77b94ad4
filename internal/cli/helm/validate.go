package helm

import (
	"context"
	"fmt"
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
