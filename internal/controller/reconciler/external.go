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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// EventAbandoned is the reason of the warning that a deletion has let go.
const EventAbandoned event.Reason = "AbandonedExternalResource"

// An adapter presents a kind's External to the managed reconciler, and notes each outcome in the pass.
type adapter struct {
	*Pass
	external External
}

// Connect leaves connecting to Observe, so that a deletion has one place in which to let go.
func (a *adapter) Connect(context.Context, resource.Managed) (managed.ExternalClient, error) {
	return a, nil
}

func (a *adapter) Disconnect(context.Context) error { return nil }

func (a *adapter) observe(ctx context.Context) (Observation, error) {
	if err := a.takeMarker(ctx); err != nil {
		return Observation{}, err
	}
	if err := a.connect(ctx); err != nil {
		return Observation{}, err
	}
	a.external = a.kind.External(a.Pass)
	return a.external.Observe(ctx)
}

func (a *adapter) Observe(ctx context.Context, _ resource.Managed) (managed.ExternalObservation, error) {
	if a.Deleting() {
		return a.observeDeletion(ctx)
	}
	o, err := a.observe(ctx)
	if err != nil {
		return managed.ExternalObservation{}, a.fail(err)
	}
	a.due = o.Due
	switch {
	case !o.Exists && a.May(xpv2.ManagementActionCreate):
		a.setReady(xpv2.Creating().WithMessage("being created in Coder"))
	case !o.Exists:
		a.wait(Problemf(v1alpha1.ReasonNotFound, "Coder has no such %s: create it there, or add Create to managementPolicies", a.kind.Name))
	case o.Drifted && !a.May(xpv2.ManagementActionUpdate):
		a.wait(Problemf(v1alpha1.ReasonUpdating, "Coder differs from the spec: change either, or add Update to managementPolicies"))
	case o.Waiting != nil:
		a.wait(o.Waiting)
	case o.Drifted:
		a.setReady(unready(v1alpha1.ReasonUpdating, "being updated in Coder"))
	default:
		a.setReady(xpv2.Available())
	}
	return managed.ExternalObservation{ResourceExists: o.Exists, ResourceUpToDate: !o.Drifted && !o.Upkeep, ConnectionDetails: o.Details}, nil
}

// observeDeletion reports an object as gone once the time for deleting it has run out.
func (a *adapter) observeDeletion(ctx context.Context) (managed.ExternalObservation, error) {
	a.setReady(xpv2.Deleting())
	if a.kind.Bootstraps {
		return managed.ExternalObservation{}, nil
	}
	o, err := a.observe(ctx)
	if err != nil && a.diagnose(err).Reason == v1alpha1.ReasonNameTaken {
		return managed.ExternalObservation{}, nil
	}
	if deadline := a.Resource.GetDeletionTimestamp().Add(a.options.DeletionTimeout); a.Now.Before(deadline) {
		a.due = deadline
		return managed.ExternalObservation{ResourceExists: o.Exists}, a.fail(err)
	}

	if err == nil && o.Exists {
		err = a.external.Delete(ctx)
	}
	if err == nil {
		return managed.ExternalObservation{}, nil
	}
	problem := a.diagnose(err)
	if problem.Reason == v1alpha1.ReasonInUse && !a.namespaceTerminating(ctx) {
		return managed.ExternalObservation{}, a.fail(err)
	}
	warning := fmt.Sprintf("gave up deleting after %s; the %s may remain in Coder: %s", a.options.DeletionTimeout, a.kind.Name, problem.Message)
	if err := a.leaveMarker(ctx); err != nil {
		warning += fmt.Sprintf(". A later %s will need adoptExisting: %s", a.kind.Name, err)
	}
	a.options.Recorder.Event(a.Resource, event.Warning(EventAbandoned, errors.New(a.scrub(warning))))
	// A namespace that is being deleted takes no events.
	a.options.Logger.Info(a.scrub(warning), "namespace", a.Resource.GetNamespace(), "name", a.Resource.GetName())
	return managed.ExternalObservation{}, nil
}

// namespaceTerminating asks with a dry run, since a provider has no right to read namespaces.
func (a *adapter) namespaceTerminating(ctx context.Context) bool {
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: a.Resource.GetNamespace(), GenerateName: "coderplane-"}}
	return kerrors.HasStatusCause(a.Kube.Create(ctx, probe, client.DryRunAll), corev1.NamespaceTerminatingCause)
}

func (a *adapter) Create(ctx context.Context, _ resource.Managed) (managed.ExternalCreation, error) {
	details, err := a.external.Create(ctx)
	return managed.ExternalCreation{ConnectionDetails: details}, a.changed(err)
}

func (a *adapter) Update(ctx context.Context, _ resource.Managed) (managed.ExternalUpdate, error) {
	details, err := a.external.Update(ctx)
	return managed.ExternalUpdate{ConnectionDetails: details}, a.changed(err)
}

func (a *adapter) Delete(ctx context.Context, _ resource.Managed) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, a.changed(a.external.Delete(ctx))
}

func (a *adapter) changed(err error) error {
	a.progress = err == nil
	return a.fail(err)
}

// fail reports err in the Ready condition, and returns it fit for events and logs. It keeps nil.
func (a *adapter) fail(err error) error {
	if err == nil || kerrors.IsConflict(err) {
		return err
	}
	problem := a.diagnose(err)
	a.wait(problem)
	if problem.Reason == v1alpha1.ReasonFailed {
		return errors.New(a.scrub(err.Error()))
	}
	return errors.New(a.scrub(problem.Message))
}

func (p *Pass) wait(problem *Problem) {
	p.problem = problem
	// Being told to wait before anything was seen is no news about a resource that was ready.
	if problem.Reason == v1alpha1.ReasonRateLimited && p.ready == nil && isReady(p.before) {
		return
	}
	p.setReady(unready(problem.Reason, p.scrub(problem.Message)))
}

// setReady keeps the time of a condition that hasn't changed.
func (p *Pass) setReady(c xpv2.Condition) {
	c.ObservedGeneration, c.LastTransitionTime = p.before.GetGeneration(), metav1.NewTime(p.Now)
	if old := p.before.GetCondition(xpv2.TypeReady); old.Equal(c) {
		c.LastTransitionTime = old.LastTransitionTime
	}
	p.ready = &c
}

func unready(reason, message string) xpv2.Condition {
	return xpv2.Condition{Type: xpv2.TypeReady, Status: corev1.ConditionFalse, Reason: xpv2.ConditionReason(reason), Message: message}
}
