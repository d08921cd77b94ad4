package template

import (
	"cmp"
	"context"
	"slices"

	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A step is one change in Coder. It is plain data, so a decision can be compared in a test.
type step interface {
	take(ctx context.Context, p performer) error
}

// stepsOf lists the steps that aren't nil.
func stepsOf(steps ...step) []step {
	return slices.DeleteFunc(steps, func(s step) bool { return s == nil })
}

// A performer is what steps are taken with. A step reports only what no later reconcile could observe, such as Coder's
// refusal of its request.
type performer struct {
	*reconciler.Scope
	facts  facts
	report reporter
}

func newPerformer(report reporter, f facts) performer {
	return performer{Scope: report.scope, facts: f, report: report}
}

// take goes on after a failure, so that a refused setting holds up no test. It returns the first error.
func (p performer) take(ctx context.Context, steps []step) error {
	var first error
	for _, s := range steps {
		err := s.take(ctx, p)
		first = cmp.Or(first, err)
	}
	testUnderWay := p.report.status.TestWorkspace != nil
	if first == nil && len(steps) > 0 && testUnderWay {
		p.report.requeueAfter(fastestPoll)
	}
	return first
}
