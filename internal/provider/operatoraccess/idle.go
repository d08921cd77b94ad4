package operatoraccess

import (
	"context"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	idlePoll = 2 * time.Second
	// maxDaemons replaces Coder's default of 50, which external provisioners could fill.
	maxDaemons = 10000
)

// awaitIdle answers AnnotationAwaitIdle, by which the function asks to be told when the server's own provisioners are
// idle or a timeout has passed. The function can neither ask Coder nor read a clock. The result is nil if nothing is
// asked.
func (e *external) awaitIdle(ctx context.Context) (*v1alpha1.AwaitIdle, error) {
	annotations := e.Resource.GetAnnotations()
	request := annotations[v1alpha1.AnnotationAwaitIdle]
	if request == "" {
		return nil, nil
	}
	wait := e.status.AwaitIdle.DeepCopy()
	if wait == nil || wait.Request != request {
		timeout, err := time.ParseDuration(annotations[v1alpha1.AnnotationAwaitIdleTimeout])
		if err != nil {
			return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgBadTimeout, v1alpha1.AnnotationAwaitIdleTimeout)
		}
		deadline := e.Now.Add(timeout).Truncate(time.Second)
		wait = &v1alpha1.AwaitIdle{Request: request, Deadline: metav1.NewTime(deadline)}
	}

	timedOut := !e.Now.Before(wait.Deadline.Time)
	if wait.Done || timedOut {
		wait.Done = true
		return wait, nil
	}
	// The server's own provisioners are in the default organization.
	all := &codersdk.OrganizationProvisionerDaemonsOptions{Limit: maxDaemons}
	daemons, err := e.session.OrganizationProvisionerDaemons(ctx, uuid.Nil, all)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the provisioners")
	}
	wait.Done = !slices.ContainsFunc(daemons, isBuiltInAndBusy)
	return wait, nil
}

func isBuiltInAndBusy(daemon codersdk.ProvisionerDaemon) bool {
	busy := daemon.Status != nil && *daemon.Status == codersdk.ProvisionerDaemonBusy
	return busy && daemon.KeyID == codersdk.ProvisionerKeyUUIDBuiltIn
}
