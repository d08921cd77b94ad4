package validation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// maxFindings keeps the condition Warnings short enough to read, and to store.
const maxFindings = 16

var index = regexp.MustCompile(`\[\d+\]`)

// Judge returns a refusal for the first fault that an edit brings, or else a warning for each finding.
//
// A fault that the composite had already is never refused, since that would stop its repairs and all other edits over
// something that it lives with. It had the fault if its spec is the one last accepted, or if it shows the warning. If
// it was last composed byEarlierRelease, which may have known neither the rule nor today's defaults, it gets the
// benefit of the doubt.
func Judge(composite plan.Composite, review *check.Review, byEarlierRelease bool) ([]string, error) {
	if !Accepted(composite) && !byEarlierRelease {
		// An entry of a list has another index once one before it is removed.
		had := index.ReplaceAllString(composite.LastWarnings, "")
		for _, fault := range review.Faults {
			if !strings.Contains(had, index.ReplaceAllString(fault, "")) {
				return nil, plan.Refuse(v1alpha1.ReasonInvalidSpec, "%s", fault)
			}
		}
	}

	findings := slices.Concat(review.Faults, review.Doubts)
	var warnings []string
	for i, finding := range findings {
		if i == maxFindings {
			return append(warnings, fmt.Sprintf("%d more will show once these are mended.", len(findings)-i)), nil
		}
		warnings = append(warnings, finding+".")
	}
	return warnings, nil
}
