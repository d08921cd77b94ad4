package status

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
)

// progress prints what changes during a watch. Each line has a subject, such as a condition or a template.
type progress struct {
	env   *cli.Env
	start time.Time
	// lastSaid is the last text on each subject.
	lastSaid map[string]string
}

func newProgress(env *cli.Env, start time.Time) *progress {
	return &progress{env: env, start: start, lastSaid: map[string]string{}}
}

func (p *progress) hasBegun() bool { return len(p.lastSaid) > 0 }

func (p *progress) hasMentioned(subject string) bool { return p.lastSaid[subject] != "" }

// say prints a line, unless it is the same as the last on its subject.
func (p *progress) say(subject, text string) {
	if p.lastSaid[subject] == text {
		return
	}
	p.lastSaid[subject] = text
	p.env.Progress("%6s  %s", time.Since(p.start).Round(time.Second), safeLine(subject+": "+text))
}

// showComposite prints the phase and its cause, and says when a condition that was the cause is met. The other unmet
// conditions only wait for the cause, and would say nothing new.
func (p *progress) showComposite(xr *composite) {
	stated := verdictOf(xr)
	// Crossplane edits the spec too, whenever it composes another object. That is no news.
	if stated.reason == reasonUnseen && p.hasBegun() {
		return
	}

	all := xr.Status.Conditions
	for _, conditionType := range platform.CauseOrder {
		if p.hasMentioned(string(conditionType)) && all.get(conditionType).Status == metav1.ConditionTrue {
			p.say(string(conditionType), "done")
		}
	}

	upgrading := all.get(platform.TypeUpgrading)
	workload := all.get(platform.TypeWorkloadReady)
	if upgrading.Status == metav1.ConditionTrue && !repeats(workload.Message, upgrading.Message) {
		p.say(upgrading.Type, upgrading.Message)
	}

	phase := string(stated.phase)
	switch {
	case slices.Contains(platform.CauseOrder, stated.condition):
		p.say(xr.String(), phase)
		p.say(string(stated.condition), stated.message)
	case stated.condition == typeReady, stated.message == "":
		// The message of Ready only lists keys, for the moment until it catches up with the other conditions.
		p.say(xr.String(), phase)
	default:
		p.say(xr.String(), phase+". "+stated.message)
	}
}

// showTemplates follows each template and its parts. While a template has a candidate, its line is the candidate's.
func (p *progress) showTemplates(templates []Part) {
	for _, template := range templates {
		name := template.Kind + "/" + template.Name
		headline := template
		for _, part := range template.Parts {
			if part.Name == partCandidate {
				headline = part
			} else if part.State != stateWaiting {
				p.follow(part.Name+" of "+name, part)
			}
		}
		p.follow(name, headline)
	}
}

// follow prints the changes of a part from the moment that it is unwell. One that is well all along is never mentioned.
func (p *progress) follow(subject string, part Part) {
	if !part.Well || p.hasMentioned(subject) {
		p.say(subject, commaList(part.State, part.Summary))
	}
}
