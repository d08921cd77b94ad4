// Package firstuser asks Coder whether it has an owner, so that a control plane can stay closed until it has.
package firstuser

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const msgNoUser = "Coder has no user yet, and the first visitor of /setup becomes its owner."

// setUpPoll is short, since the person who sets Coder up then waits for its route.
const setUpPoll = 10 * time.Second

// Kind is the controller of FirstUser.
var Kind = reconciler.Kind{
	Name:       v1alpha1.KindFirstUser,
	Connector:  reconciler.WithConnector(connect),
	Bootstraps: true,
}

func connect(s *reconciler.Scope, _ *v1alpha1.FirstUser) managed.TypedExternalClient[*v1alpha1.FirstUser] {
	return &external{Scope: s}
}

type external struct{ *reconciler.Scope }

// Observe always reports the resource as existing and up to date, since a FirstUser only asks a question and has
// no object in Coder. So Create and Update are never called.
func (e *external) Observe(ctx context.Context, cr *v1alpha1.FirstUser) (managed.ExternalObservation, error) {
	exists, err := e.Coder.HasFirstUser(ctx)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "ask whether Coder is set up")
	}
	cr.Status.AtProvider.Exists = &exists
	if !exists {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonNotFound, msgNoUser)
		e.RequeueAt = e.Now.Add(setUpPoll)
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, nil
}

func (*external) Create(context.Context, *v1alpha1.FirstUser) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

func (*external) Update(context.Context, *v1alpha1.FirstUser) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, nil
}

func (*external) Delete(context.Context, *v1alpha1.FirstUser) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, nil
}
