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

// Revocations: a deletion waits for Coder only for a while, or a Coder that is down would block it for good. But giving
// up is wrong where the deletion takes access away: a deleted Token would work again once Coder is back.
//
// So such a resource leaves a copy of itself, a revocation, in a ledger (see ledger.go), and then goes. There are two
// cases, and a kind chooses each in its Kind:
//
//   - Revokes: the deletion has failed. Later, the kind's Observe and Delete run on the copy.
//   - Restricts: the object is meant to stay in Coder, but the resource's last edit, such as the removal of a role,
//     may not have been applied. Later, the kind's Observe and Restrict run on the copy.
//
// While a kind's client runs on the copy, Scope.Departed is true, and its writes to Kubernetes are discarded.
//
// Revocations are carried out at the start of a reconcile of the resource's own name. The work queue never runs one
// name twice at once, so they come before any new resource of that name, and never run beside it.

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
	// Restrict is called after Observe, with the resource as it was when it went. It takes away the access that the
	// status of last shows and that its spec doesn't grant. It grants nothing, and leaves alone what others have
	// granted since.
	Restrict(ctx context.Context, last T) error
}

// RemainingRoles returns the roles that Restrict leaves to someone. Of those that they have, it drops each that the
// resource has seen and doesn't want. It never returns nil.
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
	hasObject := StatusID(s.Resource) != ""
	if !s.editsRestrict() || !hasObject || !s.r.kind.Restricts(s.Resource) {
		return nil
	}
	err := s.leaveRevocation(ctx)
	if kerrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}

// carryOutRevocations tries the revocations that earlier resources of a name have left. It returns how soon to try
// again, or 0 if none is left.
func (r *Reconciler) carryOutRevocations(ctx context.Context, key client.ObjectKey) time.Duration {
	if !r.kind.Revokes && r.kind.Restricts == nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, revocationTimeout)
	defer cancel()

	// The resource may be gone, and its name is all that it takes to find the ledger.
	nameOnly := Object(r.mgr.GetScheme(), r.kind.Name).(Managed)
	nameOnly.SetNamespace(key.Namespace)
	nameOnly.SetName(key.Name)
	s := &Scope{Resource: nameOnly, Kube: r.mgr.GetClient(), Now: r.Now(), r: r}
	if !s.mayHaveLedger(ctx) {
		return 0
	}

	problem, err := s.carryOutLedger(ctx)
	switch {
	case err != nil:
		r.Logger.Info("Cannot work off revocations", "namespace", key.Namespace, "name", key.Name, "error", err)
		return revocationRetry
	case problem == nil:
		return 0
	case problem.transient():
		return max(revocationRetry, problem.retryAfter)
	}
	// A change to the configuration or to its Secret triggers a reconcile sooner.
	return r.Poll
}

// carryOutLedger tries each revocation in the ledger, and removes those that are done. If any is left, it returns why.
func (s *Scope) carryOutLedger(ctx context.Context) (waiting *Problem, err error) {
	l, err := s.readLedger(ctx)
	if err != nil {
		return nil, err
	}
	if !s.Wrote(l.stored) {
		return nil, nil
	}
	for _, uid := range l.uids() {
		problem := s.carryOut(ctx, l, uid)
		if problem == nil {
			l.remove(uid)
			continue
		}
		// A transient problem wins, since it has the ledger tried again sooner.
		if waiting == nil || problem.transient() {
			waiting = problem
		}
	}
	if waiting != nil {
		l.setWaiting(waiting)
	}
	return waiting, s.writeLedger(ctx, l)
}

// carryOut tries one revocation. It returns why that must be tried again, or nil if nothing more is to be done.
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
