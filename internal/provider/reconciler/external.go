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

// A Connector makes a kind's external client, for the managed reconciler or for a revocation.
type Connector struct {
	option managed.ReconcilerOption
	revoke func(context.Context) error
}

// WithConnector returns a Kind's Connector. newClient is called once in each reconcile that has connected. Observe
// comes first, so the client's other methods may use what it found.
func WithConnector[T Managed](newClient func(*Scope, T) managed.TypedExternalClient[T]) Connector {
	connect := func(ctx context.Context, cr T) *external[T] {
		e := &external[T]{s: scopeOf(ctx)}
		if e.connectErr = e.s.Connect(ctx); e.connectErr == nil {
			e.TypedExternalClient = newClient(e.s, cr)
		}
		return e
	}
	forReconciler := func(ctx context.Context, cr T) (managed.TypedExternalClient[T], error) {
		return connect(ctx, cr), nil
	}
	return Connector{
		option: managed.WithTypedExternalConnector(managed.TypedExternalConnectorFn[T](forReconciler)),
		revoke: func(ctx context.Context) error { return connect(ctx, scopeOf(ctx).Resource.(T)).revoke(ctx) },
	}
}

// An external wraps a kind's client, so that every kind sets Ready, redacts errors and gives up a deletion alike.
type external[T Managed] struct {
	managed.TypedExternalClient[T]
	s          *Scope
	connectErr error // Left for Observe, the only call that can end a deletion.
}

func (e *external[T]) observe(ctx context.Context, cr T) (managed.ExternalObservation, error) {
	if e.connectErr != nil {
		return managed.ExternalObservation{}, e.connectErr
	}
	revoking := e.s.Departed() || e.s.Deleting() && e.s.deletionRevokes()
	if revoking {
		if err := e.s.requireDeployment(ctx); err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	o, err := e.TypedExternalClient.Observe(ctx, cr)
	if err != nil || revoking || e.s.Deleting() {
		return o, err
	}
	return o, e.s.noteDeployment(ctx, o.ResourceExists)
}

func (e *external[T]) Observe(ctx context.Context, cr T) (o managed.ExternalObservation, err error) {
	if e.s.Deleting() {
		e.s.setReady(xpv2.Deleting())
		o.ResourceExists, err = e.observeDeletion(ctx, cr)
	} else if o, err = e.observe(ctx, cr); err == nil {
		e.s.reportObservation(o)
		o.ResourceUpToDate = o.ResourceUpToDate && !e.s.MaintenanceDue
	}
	return o, e.s.reportError(err)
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
	s := e.s
	if s.r.kind.Bootstraps {
		return false, nil
	}
	o, err := e.observe(ctx, cr)
	if err != nil && s.diagnose(err).Reason == v1alpha1.ReasonNameTaken {
		return false, nil
	}
	if deadline := cr.GetDeletionTimestamp().Add(s.r.DeletionTimeout); s.Now.Before(deadline) {
		s.RequeueAt = deadline
		return o.ResourceExists, err
	}
	if err == nil && o.ResourceExists {
		_, err = e.TypedExternalClient.Delete(ctx, cr)
	}
	return false, s.giveUp(ctx, err)
}

// A finalizer lets a Kind clean up, and keeps its last restriction. Without Delete in its policies, a resource's
// deletion calls nothing else.
type finalizer struct{ resource.Finalizer }

func (f finalizer) RemoveFinalizer(ctx context.Context, obj resource.Object) error {
	s := scopeOf(ctx)
	if s.r.kind.CleanUp != nil && !Allows(s.Resource, xpv2.ManagementActionDelete) &&
		Allows(s.Resource, xpv2.ManagementActionUpdate) {
		err := s.r.kind.CleanUp(ctx, s)
		if !s.Now.Before(obj.GetDeletionTimestamp().Add(s.r.DeletionTimeout)) {
			err = s.giveUp(ctx, err)
		}
		if err != nil {
			return s.reportError(err)
		}
	}
	if err := s.deferRestriction(ctx); err != nil {
		return s.reportError(err)
	}
	return f.Finalizer.RemoveFinalizer(ctx, obj)
}

// giveUp turns the failure of a deletion whose time has run out into a revocation or a warning, unless workspaces hold
// it.
func (s *Scope) giveUp(ctx context.Context, err error) error {
	if err == nil || (s.diagnose(err).Reason == v1alpha1.ReasonInUse && !s.namespaceTerminating(ctx)) {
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

func (s *Scope) abandon(cause error, remark string) {
	s.warn(EventAbandoned, fmt.Sprintf(msgAbandoned, s.r.DeletionTimeout, s.r.kind.Name, s.diagnose(cause).Message)+remark)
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
	probe.Namespace, probe.GenerateName = s.Resource.GetNamespace(), "coderplane-"
	return kerrors.HasStatusCause(s.Kube.Create(ctx, probe, client.DryRunAll), corev1.NamespaceTerminatingCause)
}
