package plan

import input "github.com/coderplane/coderplane/apis/input/v1alpha1"

// An Input is what was written for a composite of one kind, and what it last reported.
type Input[Spec, Status any] struct {
	// Spec is the user's spec over the platform team's defaults.
	Spec     Spec
	Last     Status
	Settings input.Settings
	// UserSet reports whether the user, rather than a default, set the field at a path in the spec.
	UserSet func(path ...string) bool
}
