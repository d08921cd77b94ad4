package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/providerkind"
)

const (
	pollInterval = time.Second
	// claimLag is how long a claim may show the refusal of a spec that has been corrected. It doesn't say which
	// generation was refused, and Crossplane may look again only after a minute.
	claimLag = 70 * time.Second
)

// A watchEnd is what a watch has come to.
type watchEnd struct {
	// xr is the composite as it was last seen.
	xr *composite
	// unready says why that is not as its spec asks, and is nil if it is.
	unready error
}

// A watcher knows when to stop waiting.
type watcher struct {
	start   time.Time
	timeout time.Duration
	// revision is the one that templates are to reach, if any.
	revision string
	// refusalAtStart is the message that SpecValid had when the watch began.
	refusalAtStart string
}

// watch shows progress until there is no more to wait for. It fails only if there is then nothing to report on.
func (c *Cmd) watch(ctx context.Context, env *cli.Env, target cluster, xr *composite) (watchEnd, error) {
	w := watcher{
		start:          time.Now(),
		timeout:        c.Timeout,
		revision:       c.Revision,
		refusalAtStart: xr.Status.Conditions.get(platform.TypeSpecValid).Message,
	}
	out := newProgress(env, w.start)

	for {
		target.readBoundConditions(ctx, xr)
		var templates []*provider.Template
		r := target.newReader()
		if xr.hasBootstrap() {
			templates = composed(ctx, r, xr, providerkind.Templates)
		}
		if c.Revision != "" && len(r.forbidden) > 0 {
			return watchEnd{}, errors.New(msgRevisionForbidden)
		}
		// Templates are left out of the first round and lead the later ones, so that the composite has both the first line
		// and the last.
		if out.hasBegun() {
			out.showTemplates(templateParts(templates))
		}
		out.showComposite(xr)

		templatesSay := gateOf(templates, c.Revision)
		if r.err != nil {
			templatesSay = gate{awaited: r.err.Error()}
		}
		if over, unready := w.isOver(xr, templatesSay); over {
			return watchEnd{xr: xr, unready: unready}, nil
		}

		select {
		case <-ctx.Done():
			return watchEnd{}, context.Cause(ctx)
		case <-time.After(pollInterval):
		}

		next, err := target.getComposite(ctx, xr.Kind, xr.Namespace, xr.Name)
		switch {
		case err == nil:
			xr = next
		case kerrors.IsNotFound(err):
			return watchEnd{}, fmt.Errorf(msgGone, xr)
		case kerrors.IsForbidden(err), kerrors.IsUnauthorized(err):
			return watchEnd{}, err
		default:
			// An API server restarts now and then, so the watch goes on.
			out.say("warning", err.Error())
		}
	}
}

// isOver reports whether there is no more to wait for, and if so, why the composite is not as its spec asks.
func (w watcher) isOver(xr *composite, templates gate) (over bool, unready error) {
	stated := verdictOf(xr)
	isReady := stated.phase == platform.PhaseReady
	timedOut := w.timeout > 0 && time.Since(w.start) >= w.timeout

	// CoderSynced also speaks for administrators and the licence, and for templates that the user may not list. It names
	// no revision, so it may be about another.
	var syncReason string
	if w.revision == "" {
		syncReason = xr.Status.Conditions.get(platform.TypeCoderSynced).Reason
	}
	isSyncing := syncReason == provider.ReasonImporting || syncReason == provider.ReasonTesting

	switch {
	case stated.reason == reasonPaused, w.isRefused(xr, stated):
		return true, fmt.Errorf(msgBlocked, xr, safeLine(stated.reason))
	case stated.phase == platform.PhaseSuspended && w.revision != "":
		return true, fmt.Errorf(msgBlocked, xr, stated.phase)
	case stated.phase == platform.PhaseSuspended:
		return true, nil
	case templates.refusal != nil && w.templatesHaveSpec(xr, stated):
		return true, templates.refusal
	case isReady && templates.awaited == "" && slices.Contains(contentRefused, syncReason):
		return true, fmt.Errorf(msgNotLive, xr, syncReason)
	case isReady && templates.awaited == "" && !isSyncing:
		return true, nil
	case timedOut && isReady && templates.awaited != "":
		return true, fmt.Errorf(msgStillAwaited, xr, w.timeout, templates.awaited)
	case timedOut:
		return true, fmt.Errorf(msgTimedOut, xr, w.timeout)
	}
	return false, nil
}

// templatesHaveSpec reports whether the latest edit of a composite has reached its Templates, so that it can't be the
// cure of what they refuse. A claim tells that only once it is Ready.
func (w watcher) templatesHaveSpec(xr *composite, stated verdict) bool {
	if xr.isClaim() && stated.phase != platform.PhaseReady {
		return time.Since(w.start) >= claimLag
	}
	return stated.reason != reasonUnseen
}

// isRefused reports whether the function has refused the spec that the composite has now, rather than an earlier one.
func (w watcher) isRefused(xr *composite, stated verdict) bool {
	specValid := xr.Status.Conditions.get(platform.TypeSpecValid)
	refused := stated.condition == platform.TypeSpecValid && specValid.Status == metav1.ConditionFalse
	mayBeOfEarlierSpec := xr.isClaim() && specValid.Message == w.refusalAtStart && time.Since(w.start) < claimLag
	return refused && !mayBeOfEarlierSpec
}
