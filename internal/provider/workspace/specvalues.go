package workspace

import (
	"context"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// ttl returns the spec's TTL in milliseconds, cut to whole minutes as Coder stores it, or nil.
func (e *external) ttl() (*int64, error) {
	if e.spec.TTL == "" {
		return nil, nil
	}
	d, err := time.ParseDuration(string(e.spec.TTL))
	if err != nil || (d != 0 && d < time.Minute) {
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgBadTTL, e.spec.TTL)
	}
	return new(d.Truncate(time.Minute).Milliseconds()), nil
}

func (e *external) planSchedule(d edits) error {
	w := e.workspace
	ttl, err := e.ttl()
	if ttl != nil && d.due(v1alpha1.FieldTTL, "", *ttl, *ttl == ptr.Deref(w.TTLMillis, 0)) {
		e.steps = append(e.steps, func(ctx context.Context) error {
			req := codersdk.UpdateWorkspaceTTLRequest{TTLMillis: ttl}
			return reconciler.Wrap(e.Coder.UpdateWorkspaceTTL(ctx, w.ID, req), "set the TTL")
		})
	}
	cron := e.spec.AutostartSchedule
	if cron != nil && d.due(v1alpha1.FieldAutostartSchedule, "", *cron, *cron == ptr.Deref(w.AutostartSchedule, "")) {
		e.steps = append(e.steps, func(ctx context.Context) error {
			req := codersdk.UpdateWorkspaceAutostartRequest{Schedule: cron}
			return reconciler.Wrap(e.Coder.UpdateWorkspaceAutostart(ctx, w.ID, req), "set the autostart schedule")
		})
	}
	return err
}
