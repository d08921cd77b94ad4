package reconciler

import (
	"context"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Client is the manager's client, with what the managed reconciler has no hook for. Other callers see no difference.
type Client struct{ client.Client }

// Get reads from the API server, since a stale Secret would cost a working token, and tracks what was read.
func (c Client) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	s := scopeOf(ctx)
	if s == nil {
		return c.Client.Get(ctx, key, obj, opts...)
	}
	if s.bypassesPublisher(obj) {
		return nil
	}
	if s.Resource != nil {
		s.r.reads.add(client.ObjectKeyFromObject(s.Resource), obj, key)
	}
	err := s.r.mgr.GetAPIReader().Get(ctx, key, obj, opts...)
	if mg, ok := obj.(Managed); ok && s.Resource == nil {
		s.Resource, s.before = mg, mg.DeepCopyObject().(Managed)
	}
	return err
}

// Update keeps the status that Observe and Create have set, which the API server's reply would overwrite. It stores no
// times of a creation: Observe finds what a crash left, and each write counts towards a composite's circuit breaker.
func (c Client) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	if _, ok := obj.(Managed); !ok || scopeOf(ctx) == nil {
		return c.Client.Update(ctx, obj, opts...)
	}
	sent := obj.DeepCopyObject().(client.Object)
	for _, key := range []string{meta.AnnotationKeyExternalCreatePending, meta.AnnotationKeyExternalCreateSucceeded} {
		if scopeOf(ctx).before.GetAnnotations()[key] == "" {
			meta.RemoveAnnotations(sent, key)
		}
	}
	if err := c.Client.Update(ctx, sent, opts...); err != nil {
		return err
	}
	obj.SetResourceVersion(sent.GetResourceVersion())
	obj.SetManagedFields(sent.GetManagedFields())
	return nil
}

// Status writes only what has changed, and keeps the Ready that says why. The managed reconciler would write on
// every poll, and replace Ready with a bare Creating or Deleting.
func (c Client) Status() client.SubResourceWriter { return statusWriter{c.Client.Status()} }

type statusWriter struct{ client.SubResourceWriter }

func (w statusWriter) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	if s := scopeOf(ctx); s != nil && obj == s.Resource {
		if s.concluded() {
			s.Resource.ManagedStatus().ObservedGeneration = s.before.GetGeneration()
		}
		if s.ready != nil {
			// The blank one comes first, or an equal condition would keep its time.
			s.Resource.SetConditions(xpv2.Condition{Type: xpv2.TypeReady}, *s.ready)
		}
		if equality.Semantic.DeepEqual(s.before, s.Resource) {
			return nil
		}
	}
	return w.SubResourceWriter.Update(ctx, obj, opts...)
}

// A quietRecorder drops a warning that Synced shows already. An event.FilterFn would be lost in WithAnnotations.
type quietRecorder struct{ event.Recorder }

func (r quietRecorder) Event(obj runtime.Object, e event.Event) {
	shown := obj.(Managed).GetCondition(xpv2.TypeSynced).Message
	if e.Type != event.TypeWarning || !strings.HasSuffix(shown, e.Message) {
		r.Recorder.Event(obj, e)
	}
}

func (r quietRecorder) WithAnnotations(keysAndValues ...string) event.Recorder {
	return quietRecorder{r.Recorder.WithAnnotations(keysAndValues...)}
}
