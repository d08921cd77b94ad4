package reconciler

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/source"
)

// Managed is a resource of any managed kind.
type Managed interface {
	resource.ModernManaged
	ManagedStatus() *xpv2.ManagedResourceStatus
}

// A Kind describes the controller of one managed kind.
type Kind struct {
	Name      string
	Connector Connector // See WithConnector.
	Feature   string    // What messages call the licensed feature that the kind needs, if any.
	RecordKey string    // The annotation in which Record stores IDs. Default: the external name.
	MemoryKey string    // An annotation that must outlast the loss of the namespace. See deed.go.

	// Bootstraps is for a kind that works before Coder has a user. It connects without a token, and deletes nothing.
	Bootstraps bool
	// LeavesMarker passes an object that a deletion leaves in Coder on to the next resource of the same name. See
	// marker.go.
	LeavesMarker bool
	// ManagesSettings is for a kind that records the ID of something whose settings it manages, such as an organization.
	// That ID says nothing of who made the settings, so the deed has it only while the resource manages them.
	ManagesSettings bool
	// Revokes is for a kind whose deletion takes access away. If that deletion fails, it is carried out after the
	// resource has gone. See revocation.go.
	Revokes bool
	// Restricts reports whether a resource's spec may take away access that its status still shows. If the resource
	// goes and leaves its object in Coder, that is carried out afterwards by its client, which is a Restricter.
	Restricts func(Managed) bool
	// Publishes is for a kind that writes its connection Secret with Scope.Publish, and not through Crossplane.
	Publishes bool
	// CleanUp removes what a resource made for its own use, when it goes and leaves its object in Coder. It is called
	// until it succeeds, or gives up as a deletion does.
	CleanUp func(context.Context, *Scope) error
}

// Sources read the files of templates.
type Sources interface {
	Git(context.Context, source.Request) (*source.Snapshot, error)
	OCI(context.Context, source.Request) (*source.Snapshot, error)
}

// Options configure the controllers.
type Options struct {
	Logger  logging.Logger
	Dialer  *coder.Dialer
	Sources Sources
	Metrics managed.MetricRecorder
	Now     func() time.Time

	Namespace string // The provider's own, in which it keeps SigningKeySecret and the deeds.

	Poll            time.Duration // How often a resource at rest is compared with Coder.
	DeletionTimeout time.Duration // How long a deletion tries before the resource goes.
	Workers         int           // How many resources of each kind are reconciled at once.
}

// A Reconciler reconciles the resources of one kind.
type Reconciler struct {
	Options
	kind    Kind
	mgr     manager.Manager
	managed *managed.Reconciler
	record  event.Recorder
	reads   *tracker

	// ownLedgers has the key of each resource for which this process has written a ledger that may still exist. See
	// mayHaveLedger.
	ownLedgers sync.Map
	// deedsSweptAt is when this process last looked for deeds that have expired, or nil.
	deedsSweptAt atomic.Pointer[time.Time]
}

// New returns the Reconciler of a kind. It panics unless the manager's client is a RuntimeAdapter.
func New(mgr manager.Manager, kind Kind, o Options) *Reconciler {
	_ = mgr.GetClient().(RuntimeAdapter)
	o.Logger = o.Logger.WithValues("kind", kind.Name)
	r := &Reconciler{Options: o, kind: kind, mgr: mgr, reads: newTracker()}
	r.record = quietRecorder{event.NewAPIRecorder(mgr.GetEventRecorderFor(r.name()))}
	r.managed = managed.NewReconciler(mgr, resource.ManagedKind(v1alpha1.GroupVersion.WithKind(kind.Name)),
		kind.Connector.option,
		managed.WithManagementPolicies(),
		managed.WithPollInterval(o.Poll),
		managed.WithMinPollInterval(time.Second),
		managed.WithPollIntervalHook(spread),
		// Each Observe finds what a crashed Create left, and Coder shows a new object at once.
		managed.WithInitializers(),
		managed.WithDeterministicExternalName(true),
		managed.WithCreationGracePeriod(0),
		managed.WithFinalizer(finalizer{resource.NewAPIFinalizer(mgr.GetClient(), managed.FinalizerName)}),
		managed.WithLogger(o.Logger),
		managed.WithRecorder(r.record),
		managed.WithMetricRecorder(o.Metrics),
	)
	return r
}

func (r *Reconciler) name() string { return "managed/" + strings.ToLower(r.kind.Name) }

// Reconcile carries out the revocations that earlier resources of the name have left, and then reconciles the present
// one, if there is any.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	r.reads.forget(req.NamespacedName)
	retry := r.carryOutRevocations(ctx, req.NamespacedName)
	result, err := r.reconcileResource(ctx, req)
	if err != nil || retry == 0 {
		return result, err
	}
	if result.IsZero() || retry < result.RequeueAfter {
		result.RequeueAfter = retry
	}
	return result, nil
}

// reconcileResource wraps the managed reconciler, which has no hook for the time of a retry, and so can't honour
// Retry-After.
func (r *Reconciler) reconcileResource(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	s := &Scope{Kube: r.mgr.GetClient(), Now: r.Now(), r: r}
	result, err := r.managed.Reconcile(context.WithValue(ctx, scopeKey{}, s), req)
	if err != nil || result.IsZero() {
		return result, err
	}
	return s.schedule(result), nil
}
