package reconciler

import (
	"context"
	"hash/fnv"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// New returns the reconciler of a kind.
func New(kind Kind, o Options) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		p := &Pass{kind: kind, options: o, Now: o.Now()}
		p.Kube = passClient{Client: o.Client, pass: p}

		// The managed reconciler holds no state, so each pass has one that is wired to it.
		result, err := managed.NewReconciler(passManager{client: p.Kube}, resource.ManagedKind(v1alpha1.GroupVersion.WithKind(kind.Name)),
			managed.WithExternalConnector(&adapter{Pass: p}),
			managed.WithManagementPolicies(),
			managed.WithPollInterval(o.Poll),
			managed.WithMinPollInterval(time.Second),
			managed.WithPollIntervalHook(spread),
			// Each Observe finds what a crashed Create left, and Coder shows a new object at once.
			managed.WithInitializers(),
			managed.WithDeterministicExternalName(true),
			managed.WithCreationGracePeriod(0),
			managed.WithLogger(o.Logger),
			managed.WithRecorder(passRecorder{Recorder: o.Recorder, pass: p}),
			managed.WithMetricRecorder(o.Metrics),
		).Reconcile(ctx, req)
		if err != nil || result.IsZero() {
			return result, err
		}
		return p.schedule(result), nil
	})
}

// spread shortens each resource's poll by up to a tenth, so that those made together drift apart.
func spread(mg resource.Managed, poll time.Duration) time.Duration {
	h := fnv.New32a()
	_, _ = h.Write([]byte(mg.GetUID()))
	return poll - poll/1000*time.Duration(h.Sum32()%100)
}

// schedule decides when to look again. A wait is a fraction of the time that the resource has spent
// in its present state, so it is short while a change is likely, and survives a restart.
func (p *Pass) schedule(result reconcile.Result) reconcile.Result {
	var age time.Duration
	if p.ready != nil {
		age = p.Now.Sub(p.ready.LastTransitionTime.Time)
	}
	wait := result.RequeueAfter
	switch {
	case p.progress && p.ready.Reason == xpv2.ReasonAvailable:
		wait = time.Second
	case p.progress:
		wait = min(max(age/10, 10*time.Millisecond), p.options.Poll)
	case p.problem == nil && wait == 0:
		return result // A write to Kubernetes failed, and the queue backs off.
	case p.problem == nil:
	case p.problem.Reason == v1alpha1.ReasonRateLimited:
		wait = max(p.problem.retryAfter, time.Second)
	case p.problem.Reason == v1alpha1.ReasonImporting, p.problem.Reason == v1alpha1.ReasonUnreachable && p.kind.Bootstraps:
		wait = min(max(age/100, 500*time.Millisecond), p.options.Poll)
	default:
		wait = min(max(age/4, time.Second), p.options.Poll)
	}
	if until := p.due.Sub(p.Now); until > 0 {
		wait = min(wait, until)
	}
	return reconcile.Result{RequeueAfter: wait}
}

// A passManager is all that the managed reconciler uses of a manager.
type passManager struct {
	manager.Manager
	client client.Client
}

func (m passManager) GetClient() client.Client   { return m.client }
func (m passManager) GetScheme() *runtime.Scheme { return m.client.Scheme() }

// A passClient looks after the status of the resource that the managed reconciler reads and writes.
type passClient struct {
	client.Client
	pass *Pass
}

func (c passClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	if err := c.Client.Get(ctx, key, obj, opts...); err != nil {
		return err
	}
	if mg, ok := obj.(Managed); ok && c.pass.Resource == nil {
		c.pass.Resource, c.pass.before = mg, mg.DeepCopyObject().(Managed)
	}
	return nil
}

// Update keeps what the pass has put in the status, which the API server's reply would overwrite.
func (c passClient) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	if _, ok := obj.(Managed); !ok {
		return c.Client.Update(ctx, obj, opts...)
	}
	sent := obj.DeepCopyObject().(client.Object)
	if err := c.Client.Update(ctx, sent, opts...); err != nil {
		return err
	}
	obj.SetResourceVersion(sent.GetResourceVersion())
	obj.SetManagedFields(sent.GetManagedFields())
	return nil
}

func (c passClient) Status() client.SubResourceWriter {
	return passStatus{SubResourceWriter: c.Client.Status(), pass: c.pass}
}

type passStatus struct {
	client.SubResourceWriter
	pass *Pass
}

// Update puts the pass's Ready condition in place of the managed reconciler's bare Creating or
// Deleting, and writes nothing if nothing has changed.
func (s passStatus) Update(ctx context.Context, _ client.Object, opts ...client.SubResourceUpdateOption) error {
	p := s.pass
	status := p.Resource.ManagedStatus()
	status.ObservedGeneration = p.before.GetGeneration()
	if p.ready != nil {
		status.SetConditions(*p.ready)
		for i := range status.Conditions {
			if status.Conditions[i].Type == xpv2.TypeReady {
				status.Conditions[i] = *p.ready
			}
		}
	}
	if equality.Semantic.DeepEqual(p.before, p.Resource) {
		return nil
	}
	return s.SubResourceWriter.Update(ctx, p.Resource, opts...)
}

// A passRecorder drops a warning that the resource shows already, so that retries write nothing.
type passRecorder struct {
	event.Recorder
	pass *Pass
}

func (r passRecorder) Event(obj runtime.Object, e event.Event) {
	if e.Type == event.TypeWarning && strings.HasSuffix(r.pass.before.GetCondition(xpv2.TypeSynced).Message, e.Message) {
		return
	}
	r.Recorder.Event(obj, e)
}

func (r passRecorder) WithAnnotations(keysAndValues ...string) event.Recorder {
	return passRecorder{Recorder: r.Recorder.WithAnnotations(keysAndValues...), pass: r.pass}
}
