package reconciler

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// EventAbandoned is the reason of the warning that a deletion has given up.
const EventAbandoned event.Reason = "AbandonedExternalResource"

// EventDeedNotSaved is the reason of the warning that a resource's deed can't be written.
const EventDeedNotSaved event.Reason = "DeedNotSaved"

// A Connector makes a kind's external client, for the managed reconciler or for a revocation.
type Connector struct {
	option managed.ReconcilerOption
	revoke func(context.Context) error
}

// WithConnector returns a Kind's Connector. newClient is called once in each reconcile that has connected. Observe
// comes first, so the client's other methods may use what it found.
func WithConnector[T Managed](newClient func(*Scope, T) managed.TypedExternalClient[T]) Connector {
	connect := func(ctx context.Context, cr T) *external[T] {
		scope := scopeOf(ctx)
		if err := scope.Connect(ctx); err != nil {
			return &external[T]{s: scope, connectErr: err}
		}
		return &external[T]{s: scope, TypedExternalClient: newClient(scope, cr)}
	}
	forReconciler := func(ctx context.Context, cr T) (managed.TypedExternalClient[T], error) {
		return connect(ctx, cr), nil
	}
	revoke := func(ctx context.Context) error {
		cr := scopeOf(ctx).Resource.(T)
		return connect(ctx, cr).revoke(ctx)
	}
	return Connector{
		option: managed.WithTypedExternalConnector(managed.TypedExternalConnectorFn[T](forReconciler)),
		revoke: revoke,
	}
}

// An external wraps a kind's client, so that every kind sets Ready, redacts errors and gives up a deletion alike.
type external[T Managed] struct {
	managed.TypedExternalClient[T]
	s *Scope

	// connectErr is why there is no client. It is left for Observe to return, since only Observe can end a deletion.
	connectErr error
}

// Observe also sets Ready, from what the kind's client has returned and has left in the Scope.
func (e *external[T]) Observe(ctx context.Context, cr T) (managed.ExternalObservation, error) {
	if e.s.Deleting() {
		e.s.setReady(xpv2.Deleting())
		exists, err := e.observeDeletion(ctx, cr)
		return managed.ExternalObservation{ResourceExists: exists}, e.s.reportError(err)
	}
	observation, err := e.observe(ctx, cr)
	if err != nil {
		return observation, e.s.reportError(err)
	}
	e.s.reportObservation(observation)

	// Ready is set by now, so this has Update called and leaves the resource ready.
	if e.s.MaintenanceDue {
		observation.ResourceUpToDate = false
	}
	return observation, nil
}

// observe calls the kind's Observe. Access is taken away only in the Coder deployment where it was given, so this
// checks the deployment before a revocation, and otherwise notes it afterwards.
func (e *external[T]) observe(ctx context.Context, cr T) (managed.ExternalObservation, error) {
	if e.connectErr != nil {
		return managed.ExternalObservation{}, e.connectErr
	}
	revoking := e.s.Departed() || (e.s.Deleting() && e.s.deletionRevokes())
	if revoking {
		if err := e.s.requireDeployment(ctx); err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	if err := e.s.loadDeed(ctx); err != nil {
		return managed.ExternalObservation{}, err
	}
	observation, err := e.TypedExternalClient.Observe(ctx, cr)
	e.s.saveDeed(ctx)
	if err != nil || revoking || e.s.Deleting() {
		return observation, err
	}
	return observation, e.s.noteDeployment(ctx, observation.ResourceExists)
}

func (e *external[T]) Create(ctx context.Context, cr T) (managed.ExternalCreation, error) {
	creation, err := e.TypedExternalClient.Create(ctx, cr)
	return creation, e.s.reportChange(err)
}

func (e *external[T]) Update(ctx context.Context, cr T) (managed.ExternalUpdate, error) {
	update, err := e.TypedExternalClient.Update(ctx, cr)
	return update, e.s.reportChange(err)
}

func (e *external[T]) Delete(ctx context.Context, cr T) (managed.ExternalDelete, error) {
	deletion, err := e.TypedExternalClient.Delete(ctx, cr)
	return deletion, e.s.reportChange(err)
}

func (e *external[T]) Disconnect(ctx context.Context) error { return e.s.Disconnect(ctx) }

// observeDeletion reports an object as gone if it isn't ours, or after one last try once the time has run out.
func (e *external[T]) observeDeletion(ctx context.Context, cr T) (exists bool, err error) {
	scope := e.s
	if scope.r.kind.Bootstraps {
		return false, nil
	}
	observation, err := e.observe(ctx, cr)
	if err != nil && scope.diagnose(err).Reason == v1alpha1.ReasonNameTaken {
		return false, nil
	}
	deadline := cr.GetDeletionTimestamp().Add(scope.r.DeletionTimeout)
	if scope.Now.Before(deadline) {
		scope.RequeueAt = deadline
		return observation.ResourceExists, err
	}
	// The provider may have been down all this time, so the object gets one try before it is given up.
	if err == nil && observation.ResourceExists {
		_, err = e.TypedExternalClient.Delete(ctx, cr)
	}
	return false, scope.giveUp(ctx, err)
}

// A finalizer does what is due when a resource goes and leaves its object in Coder: the Kind cleans up, its last
// restriction is stored, and its deed is released. Without Delete in the management policies, the managed reconciler
// calls nothing else.
type finalizer struct{ resource.Finalizer }

func (f finalizer) RemoveFinalizer(ctx context.Context, obj resource.Object) error {
	scope := scopeOf(ctx)
	if err := scope.cleanUp(ctx); err != nil {
		return scope.reportError(err)
	}
	if err := scope.deferRestriction(ctx); err != nil {
		return scope.reportError(err)
	}
	if err := scope.releaseDeed(ctx); err != nil {
		return scope.reportError(err)
	}
	return f.Finalizer.RemoveFinalizer(ctx, obj)
}

// cleanUp calls the Kind's CleanUp, and gives it up after the same time as a deletion.
func (s *Scope) cleanUp(ctx context.Context) error {
	leavesObject := !Allows(s.Resource, xpv2.ManagementActionDelete)
	mayChangeCoder := Allows(s.Resource, xpv2.ManagementActionUpdate)
	if s.r.kind.CleanUp == nil || !leavesObject || !mayChangeCoder {
		return nil
	}
	err := s.r.kind.CleanUp(ctx, s)
	deadline := s.Resource.GetDeletionTimestamp().Add(s.r.DeletionTimeout)
	if s.Now.Before(deadline) {
		return err
	}
	return s.giveUp(ctx, err)
}

// giveUp turns the failure of a deletion whose time has run out into a revocation or a warning, unless workspaces hold
// it.
func (s *Scope) giveUp(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	// People's workspaces are worth any wait, but nothing may hold up the deletion of a namespace.
	heldByWorkspaces := s.diagnose(err).Reason == v1alpha1.ReasonInUse
	if heldByWorkspaces && !s.namespaceTerminating(ctx) {
		return err
	}
	if s.deletionRevokes() {
		return s.deferDeletion(ctx, err)
	}
	var remark string
	if err := s.leaveMarker(ctx); err != nil {
		remark = fmt.Sprintf(msgNoMarker, s.r.kind.Name, err)
	}
	s.abandon(err, remark)
	return nil
}

// abandon warns that the object stays in Coder.
func (s *Scope) abandon(cause error, remark string) {
	message := fmt.Sprintf(msgAbandoned, s.r.DeletionTimeout, s.r.kind.Name, s.diagnose(cause).Message)
	s.warn(EventAbandoned, message+remark)
}

// warn also logs, since a namespace that is being deleted takes no events.
func (s *Scope) warn(reason event.Reason, message string) {
	message = s.Redact(message)
	s.r.record.Event(s.Resource, event.Warning(reason, errors.New(message)))
	s.r.Logger.Info(message, "namespace", s.Resource.GetNamespace(), "name", s.Resource.GetName())
}

// namespaceTerminating asks with a dry run, since a provider has no right to read namespaces.
func (s *Scope) namespaceTerminating(ctx context.Context) bool {
	probe := &corev1.ConfigMap{}
	probe.Namespace = s.Resource.GetNamespace()
	probe.GenerateName = "coderplane-"
	err := s.Kube.Create(ctx, probe, client.DryRunAll)
	return kerrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}
