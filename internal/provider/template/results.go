package template

import (
	"slices"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// status.rehearsals holds the results of the rehearsals that have ended. Whoever waits for one looks it up by its key.

// resultOf returns what a rehearsal has shown, or nil if it is yet to be done.
func resultOf(f facts, r *rehearsal) *v1alpha1.Rehearsal {
	for _, result := range f.stored.Rehearsals {
		if result.Key == r.key && !expired(f, result) {
			return &result
		}
	}
	return nil
}

// expired reports whether a result said only that the template is deprecated, which it is known to be no longer.
func expired(f facts, result v1alpha1.Rehearsal) bool {
	return result.Message == msgDeprecated && f.template != nil && !f.template.Deprecated
}

// resultsToKeep returns those that something could still wait for.
func resultsToKeep(f facts) []v1alpha1.Rehearsal {
	if f.spec.SkipRehearsal {
		return nil
	}
	var kept []v1alpha1.Rehearsal
	for _, result := range f.stored.Rehearsals {
		ofCurrentVersion := result.To == f.active.Name || result.To == pendingOf(f).name
		forPin := slices.ContainsFunc(f.pins, func(r *rehearsal) bool { return r.key == result.Key })
		if (ofCurrentVersion || forPin) && !expired(f, result) {
			kept = append(kept, result)
		}
	}
	return kept
}
