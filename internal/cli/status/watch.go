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
	pollInterval = time.Second
	// claimLag is how long a claim may show the refusal of a spec that has been corrected. It doesn't say which
	// generation was refused, and Crossplane may look again only after a minute.
	claimLag = 70 * time.Second
)

// contentRefused are the reasons for which Coder goes on serving, but without something that the spec asks for.
var contentRefused = []string{
	provider.ReasonInvalid, provider.ReasonImportFailed, provider.ReasonTestFailed, provider.ReasonDestroysData,
	provider.ReasonParameterRequired, provider.ReasonPolicyViolation,
}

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
	// refusalAtStart is the message that SpecValid had when the watch began.
	refusalAtStart string
}

// watch shows progress until there is no more to wait for. It fails only if there is then nothing to report on.
func watch(ctx context.Context, env *cli.Env, target cluster, xr *composite, timeout time.Duration) (watchEnd, error) {
	w := watcher{
		start:          time.Now(),
		timeout:        timeout,
		refusalAtStart: xr.Status.Conditions.get(platform.TypeSpecValid).Message,
	}
	out := newProgress(env, w.start)

	for {
		target.readBoundConditions(ctx, xr)
		// Templates are left out of the first round and lead the later ones, so that the composite has both the first line
		// and the last. A failure to list them shows in the tree at the end.
		if out.hasBegun() && xr.hasBootstrap() {
			out.showTemplates(target.newReader().templates(ctx, xr))
		}
		out.showComposite(xr)
		if over, unready := w.isOver(xr); over {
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
func (w watcher) isOver(xr *composite) (over bool, unready error) {
	stated := verdictOf(xr)
	isReady := stated.phase == platform.PhaseReady
	coderSynced := xr.Status.Conditions.get(platform.TypeCoderSynced)

	switch {
	case stated.reason == reasonPaused, w.isRefused(xr, stated):
		return true, fmt.Errorf(msgBlocked, xr, safeLine(stated.reason))
	case isReady && slices.Contains(contentRefused, coderSynced.Reason):
		return true, fmt.Errorf(msgNotLive, xr, coderSynced.Reason)
	case isReady && coderSynced.Reason != provider.ReasonTesting, stated.phase == platform.PhaseSuspended:
		return true, nil
	case w.timeout > 0 && time.Since(w.start) >= w.timeout:
		return true, fmt.Errorf(msgTimedOut, xr, w.timeout)
	}
	return false, nil
}

// isRefused reports whether the function has refused the spec that the composite has now, rather than an earlier one.
func (w watcher) isRefused(xr *composite, stated verdict) bool {
	specValid := xr.Status.Conditions.get(platform.TypeSpecValid)
	refused := stated.condition == platform.TypeSpecValid && specValid.Status == metav1.ConditionFalse
	mayBeOfEarlierSpec := xr.isClaim() && specValid.Message == w.refusalAtStart && time.Since(w.start) < claimLag
	return refused && !mayBeOfEarlierSpec
}
