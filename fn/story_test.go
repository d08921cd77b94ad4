package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A story is a composite named "coder", and what happens to it. After each step it comes to rest.
type story struct {
	reason string
	spec   string
	steps  []step
}

// A step is some actions, and what must be true once the cluster has come to rest after them.
type step struct {
	do   []action
	want facts
}

// facts are answers by question: see cluster.ask. An answer that starts with ~ need only be contained.
type facts map[string]string

// after starts a step.
func after(do ...action) step { return step{do: do} }

func (s step) expect(want facts) step {
	s.want = want
	return s
}

// tell runs each story on a composite of some kind, in a cluster of its own.
func tell(t *testing.T, kind string, stories map[string]story) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, kind, "coder", story.spec)
			for i, step := range story.steps {
				for _, do := range step.do {
					do(c)
				}
				c.settle()

				// A Fatal result leaves everything as it was, and so would pass many a step that doesn't ask about it.
				want := facts{"Fatal": absent}
				for question, answer := range step.want {
					if why := unfalsifiable(t, question, answer); why != "" {
						t.Fatalf("step %d: %q can't fail, since %s", i+1, question, why)
					}
					want[question] = answer
				}
				if diff := cmp.Diff(want, c.answers(want)); diff != "" {
					t.Fatalf("%s\nstep %d: -want, +got:\n%s\nstatus: %s", story.reason, i+1, diff, field(c.xr, "status"))
				}
			}
		})
	}
}

// answers asks each question. Where only a part of the answer is wanted and it is there, it returns what was wanted.
func (c *cluster) answers(want facts) facts {
	got := facts{}
	for question, wanted := range want {
		got[question] = c.ask(question)
		if part, partial := strings.CutPrefix(wanted, "~"); partial && strings.Contains(got[question], part) {
			got[question] = wanted
		}
	}
	return got
}
