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

// awaitIdle returns how far the wait that the annotation asks for has come. The function has no clock for it.
func (e *external) awaitIdle(ctx context.Context) (*v1alpha1.AwaitIdle, error) {
	annotations, wait := e.Resource.GetAnnotations(), e.status.AwaitIdle.DeepCopy()
	request := annotations[v1alpha1.AnnotationAwaitIdle]
	if request == "" {
		return nil, nil
	}
	if wait == nil || wait.Request != request {
		timeout, err := time.ParseDuration(annotations[v1alpha1.AnnotationAwaitIdleTimeout])
		if err != nil {
			return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgBadTimeout, v1alpha1.AnnotationAwaitIdleTimeout)
		}
		wait = &v1alpha1.AwaitIdle{Request: request, Deadline: metav1.NewTime(e.Now.Add(timeout).Truncate(time.Second))}
	}
	if wait.Done = wait.Done || !e.Now.Before(wait.Deadline.Time); wait.Done {
		return wait, nil
	}
	// The server's own are in the default organization.
	all := &codersdk.OrganizationProvisionerDaemonsOptions{Limit: maxDaemons}
	daemons, err := e.session.OrganizationProvisionerDaemons(ctx, uuid.Nil, all)
	wait.Done = !slices.ContainsFunc(daemons, func(d codersdk.ProvisionerDaemon) bool {
		return d.KeyID == codersdk.ProvisionerKeyUUIDBuiltIn && d.Status != nil && *d.Status == codersdk.ProvisionerDaemonBusy
	})
	return wait, reconciler.Wrap(err, "list the provisioners")
}
