package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A resource may have to go before Coder has taken away the access that it was meant to take away. It then leaves a
// copy of itself, a revocation, in a ledger in its namespace. The reconciler of its kind works that off under the
// resource's own name, so the work queue keeps it from running beside a successor, which it always precedes.

// EventRevocationPending is the reason of the warning that a deletion is left for when Coder answers again.
const EventRevocationPending event.Reason = "RevocationPending"

const (
	// revocationRetry is short, since the access works again from the moment at which Coder is back.
	revocationRetry = 5 * time.Second
	// revocationTimeout is what the managed reconciler allows a resource.
	revocationTimeout = time.Minute
)

// A Restricter is the external client of a Kind that sets Restricts.
type Restricter[T Managed] interface {
	// Restrict follows Observe, and takes away the access that the status of last shows and that its spec doesn't
	// grant. It grants nothing, and leaves alone what others have granted since.
	Restrict(ctx context.Context, last T) error
}

// RemainingRoles returns what Restrict leaves of some roles: it drops those that were seen and are not wanted.
func RemainingRoles(have, seen, wanted []string) []string {
	return slices.DeleteFunc(append([]string{}, have...), func(role string) bool {
		return slices.Contains(seen, role) && !slices.Contains(wanted, role)
	})
}

// Departed reports whether the resource has gone, and this is the copy that it left as a revocation.
func (s *Scope) Departed() bool { return !s.departedAt.IsZero() }

// deletionRevokes reports whether deleting the resource takes access away.
func (s *Scope) deletionRevokes() bool {
	return s.r.kind.Revokes && Allows(s.Resource, xpv2.ManagementActionDelete)
}

// editsRestrict reports whether an edit of the resource can take access away.
func (s *Scope) editsRestrict() bool {
	return s.r.kind.Restricts != nil && Allows(s.Resource, xpv2.ManagementActionUpdate)
}

// deferDeletion leaves a deletion that has failed as a revocation. The resource must stay if it returns an error.
func (s *Scope) deferDeletion(ctx context.Context, cause error) error {
	err := s.leaveRevocation(ctx)
	if kerrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		s.abandon(cause, "")
		return nil
	}
	if err != nil {
		return err
	}
	s.warn(EventRevocationPending, fmt.Sprintf(msgDeferred, s.r.kind.Name, s.ledgerName(), s.diagnose(cause).Message))
	return nil
}

// deferRestriction leaves a revocation if the resource's last edit may have been meant to take access away.
func (s *Scope) deferRestriction(ctx context.Context) error {
	if !s.editsRestrict() || StatusID(s.Resource) == "" || !s.r.kind.Restricts(s.Resource) {
		return nil
	}
	err := s.leaveRevocation(ctx)
	if kerrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}

// carryOutRevocations works off what earlier resources of a name have left. It returns when to try again, or 0.
func (r *Reconciler) carryOutRevocations(ctx context.Context, key client.ObjectKey) time.Duration {
	if !r.kind.Revokes && r.kind.Restricts == nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, revocationTimeout)
	defer cancel()

	blank := Object(r.mgr.GetScheme(), r.kind.Name).(Managed)
	blank.SetNamespace(key.Namespace)
	blank.SetName(key.Name)
	s := &Scope{Resource: blank, Kube: r.mgr.GetClient(), Now: r.Now(), r: r}

	problem, err := s.workOffLedger(ctx)
	switch {
	case err != nil:
		r.Logger.Info("Cannot work off revocations", "namespace", key.Namespace, "name", key.Name, "error", err)
		return revocationRetry
	case problem == nil:
		return 0
	case problem.passes():
		return max(revocationRetry, problem.retryAfter)
	}
	// A change to the configuration or to its Secret triggers a reconcile sooner.
	return r.Poll
}

// workOffLedger tries each revocation in the ledger, and returns why one of them is still there.
func (s *Scope) workOffLedger(ctx context.Context) (waiting *Problem, err error) {
	l, err := s.readLedger(ctx)
	if err != nil || !s.Wrote(l.stored) {
		return nil, err
	}
	for _, uid := range l.uids() {
		problem := s.carryOut(ctx, l, uid)
		switch {
		case problem == nil:
			l.remove(uid)
		case waiting == nil || problem.passes():
			waiting = problem
		}
	}
	l.explain(waiting)
	return waiting, s.writeLedger(ctx, l)
}

// carryOut returns nil once nothing more is to be done for a revocation.
func (s *Scope) carryOut(ctx context.Context, l *ledger, uid string) *Problem {
	mg := Object(s.Kube.Scheme(), s.r.kind.Name).(Managed)
	departedAt, ok := l.get(uid, mg)
	if !ok {
		return Problemf(v1alpha1.ReasonInvalid, msgUnsigned)
	}
	departed := &Scope{Resource: mg, Kube: discardWrites{s.Kube}, Now: s.Now, r: s.r, departedAt: departedAt}
	if !departed.deletionRevokes() {
		// Observe compares an object with the spec only for a resource that isn't being deleted.
		mg.SetDeletionTimestamp(nil)
	}
	departed.before = mg.DeepCopyObject().(Managed)

	log := s.r.Logger.WithValues("namespace", mg.GetNamespace(), "name", mg.GetName())
	err := s.r.kind.Connector.revoke(context.WithValue(ctx, scopeKey{}, departed))
	if err == nil {
		log.Info("Carried out a revocation")
		return nil
	}
	problem := departed.diagnose(err)
	switch problem.Reason {
	case v1alpha1.ReasonNameTaken, v1alpha1.ReasonInUse:
		// The object isn't ours, or its kind has done all that Coder allows while it has workspaces.
		log.Info("Ended a revocation without a deletion", "reason", departed.Redact(problem.Message))
		return nil
	case v1alpha1.ReasonFailed:
		log.Info("Cannot carry out a revocation", "error", departed.Redact(err.Error()))
		return Problemf(v1alpha1.ReasonFailed, msgRevocationFailed)
	}
	problem.Message = departed.Redact(problem.Message)
	return problem
}

// revoke has a kind's client finish what a departed resource could not.
func (e *external[T]) revoke(ctx context.Context) error {
	cr := e.s.Resource.(T)
	last := e.s.before.(T)
	o, err := e.observe(ctx, cr)
	if e.s.Deleting() {
		if err != nil || !o.ResourceExists {
			return err
		}
		_, err := e.TypedExternalClient.Delete(ctx, cr)
		return err
	}

	// The object has gone, and anything that Observe has found in its place is a namesake.
	if StatusID(cr) != StatusID(last) {
		return nil
	}
	if err != nil || !o.ResourceExists {
		return err
	}
	restricter, ok := e.TypedExternalClient.(Restricter[T])
	if !ok {
		return errors.New("the kind sets Restricts, and its client is no Restricter")
	}
	if err := restricter.Restrict(ctx, last); err != nil {
		return err
	}
	if e.s.RemovalsHeld != nil {
		return e.s.RemovalsHeld
	}
	return nil
}

// discardWrites is the client of a departed resource. Its name and its Secrets may be a successor's by now.
type discardWrites struct{ client.Client }

func (discardWrites) Create(context.Context, client.Object, ...client.CreateOption) error { return nil }
func (discardWrites) Update(context.Context, client.Object, ...client.UpdateOption) error { return nil }
func (discardWrites) Delete(context.Context, client.Object, ...client.DeleteOption) error { return nil }
