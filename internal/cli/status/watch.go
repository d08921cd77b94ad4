package status

import (
	"context"
	"fmt"
	"slices"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
)

const (
	interval = time.Second
	// claimLag is how long a claim may show the refusal of a spec that has been corrected. It doesn't say which
	// generation was refused, and Crossplane may look again only after a minute.
	claimLag = 70 * time.Second
)

// contentRefused are the reasons for which Coder goes on serving, but without something that the spec asks for.
var contentRefused = []string{
	provider.ReasonInvalid, provider.ReasonImportFailed, provider.ReasonTestFailed, provider.ReasonDestroysData,
	provider.ReasonParameterRequired, provider.ReasonPolicyViolation,
}

// watch shows progress until there is no more to wait for. It returns the composite as last seen, and why that isn't
// as the user asked. The composite is nil if there is nothing to report on.
func watch(ctx context.Context, env *cli.Env, k cluster, xr *composite, timeout time.Duration) (*composite, error) {
	start := time.Now()
	p := &progress{env: env, start: start, shown: map[string]string{}}
	inherited := xr.Status.Conditions.get(platform.TypeSpecValid)
	for {
		k.bind(ctx, xr)
		report := judge(xr)
		// The composite's own line comes first, and last. A failure to list shows in the tree at the end.
		if len(p.shown) > 0 && xr.Status.Conditions.get(platform.TypeInitialized).Type != "" {
			p.showTemplates(k.read().templates(ctx, xr))
		}
		p.show(xr, report)

		valid := xr.Status.Conditions.get(platform.TypeSpecValid)
		refused := valid.Status == metav1.ConditionFalse && report.Reason == valid.Reason
		mayBeStale := xr.isClaim() && valid.Message == inherited.Message && time.Since(start) < claimLag
		synced, ready := xr.Status.Conditions.get(platform.TypeCoderSynced), report.Phase == platform.PhaseReady
		switch {
		case report.Reason == reasonPaused, refused && !mayBeStale:
			return xr, fmt.Errorf(msgStandsBy, xr, report.Reason)
		case ready && slices.Contains(contentRefused, synced.Reason):
			return xr, fmt.Errorf(msgNotLive, xr, synced.Reason)
		case ready && synced.Reason != provider.ReasonTesting, report.Phase == platform.PhaseSuspended:
			return xr, nil
		case timeout > 0 && time.Since(start) >= timeout:
			return xr, fmt.Errorf(msgTimedOut, xr, timeout)
		}

		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(interval):
		}
		switch next, err := k.get(ctx, xr.Kind, xr.Namespace, xr.Name); {
		case err == nil:
			xr = next
		case kerrors.IsNotFound(err):
			return nil, fmt.Errorf(msgGone, xr)
		case kerrors.IsForbidden(err), kerrors.IsUnauthorized(err):
			return nil, err
		default: // An API server restarts now and then.
			p.say("warning", err.Error())
		}
	}
}

// progress prints what has changed.
type progress struct {
	env   *cli.Env
	start time.Time
	// shown is the last text on each subject.
	shown map[string]string
}

func (p *progress) say(subject, text string) {
	if p.shown[subject] != text {
		p.shown[subject] = text
		p.env.Progress("%6s  %s", time.Since(p.start).Round(time.Second), line(subject+": "+text))
	}
}

// show follows the cause, and tells when that is met. What only waits for it would say nothing new.
func (p *progress) show(xr *composite, report Report) {
	// Crossplane edits the spec too, whenever it composes another object.
	if report.Reason == reasonUnseen && len(p.shown) > 0 {
		return
	}
	all := xr.Status.Conditions
	for _, t := range causes {
		if p.shown[string(t)] != "" && all.get(t).Status == metav1.ConditionTrue {
			p.say(string(t), "done")
		}
	}
	c := all.get(platform.TypeUpgrading)
	if c.Status == metav1.ConditionTrue && !repeats(all.get(platform.TypeWorkloadReady).Message, c.Message) {
		p.say(c.Type, c.Message)
	}
	_, cause := verdict(xr)
	phase := string(report.Phase)
	if t := platform.ConditionType(cause.Type); t != typeReady && slices.Contains(causes, t) {
		p.say(xr.String(), phase)
		p.say(cause.Type, report.Message)
		return
	}
	// Ready's own message only lists keys, for the moment until it catches up with the rest.
	if cause.Type != string(typeReady) && report.Message != "" {
		phase += ". " + report.Message
	}
	p.say(xr.String(), phase)
}

// showTemplates follows what is unwell until it is well. A candidate speaks for its template.
func (p *progress) showTemplates(templates []Part) {
	follow := func(subject string, part Part) {
		if !part.Well || p.shown[subject] != "" {
			p.say(subject, phrase(part.State, part.Summary))
		}
	}
	for _, t := range templates {
		name, step := t.Kind+"/"+t.Name, t
		for _, part := range t.Parts {
			if part.Name == partCandidate {
				step = part
			} else if part.State != stateWaiting {
				follow(part.Name+" of "+name, part)
			}
		}
		follow(name, step)
	}
}
