package controllertest

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/uuid"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

type object = client.Object

func newKube(kinds []reconciler.Kind) client.WithWatch {
	// The default tracker keeps managed fields, at many times the cost.
	tracker := clienttesting.NewObjectTracker(scheme(), serializer.NewCodecFactory(scheme()).UniversalDecoder())
	b := fake.NewClientBuilder().WithScheme(scheme()).WithObjectTracker(tracker)
	for _, kind := range kinds {
		b.WithStatusSubresource(reconciler.Object(scheme(), kind.Name))
	}
	create := func(ctx context.Context, c client.WithWatch, obj object, opts ...client.CreateOption) error {
		obj.SetUID(uuid.NewUUID())
		return c.Create(ctx, obj, opts...)
	}
	return b.WithInterceptorFuncs(interceptor.Funcs{Create: create}).Build()
}

// reconcilersClient returns a client of Kubernetes that passes each write through Env.write.
func (e *Env) reconcilersClient() client.Client {
	type option = client.SubResourceUpdateOption
	return interceptor.NewClient(e.Kube, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, obj object, opts ...client.CreateOption) error {
			if e.Terminating {
				err := kerrors.NewForbidden(corev1.Resource("namespaces"), Namespace, nil)
				err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}
				return err
			}
			return e.write("create", obj, func(o object) error { return c.Create(ctx, o, opts...) })
		},
		Update: func(ctx context.Context, c client.WithWatch, obj object, opts ...client.UpdateOption) error {
			return e.write("update", obj, func(o object) error { return c.Update(ctx, o, opts...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, obj object, p client.Patch, opts ...client.PatchOption) error {
			return e.write("patch", obj, func(o object) error { return c.Patch(ctx, o, p, opts...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, obj object, opts ...client.DeleteOption) error {
			return e.write("delete", obj, func(o object) error { return c.Delete(ctx, o, opts...) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, obj object, opts ...option) error {
			return e.write("update the status of", obj, func(o object) error { return c.Status().Update(ctx, o, opts...) })
		},
	})
}

// write counts a write, looks at it for leaks, and makes it unless a fault comes first.
func (e *Env) write(verb string, obj object, do func(object) error) error {
	e.Writes++
	e.leaks.stored(obj)
	f := e.faults.next(step{kube: true, name: verb + " " + obj.GetName()})
	if f == nil {
		return do(obj)
	}
	if f.after {
		_ = do(obj.DeepCopyObject().(object)) // The caller never sees the outcome.
	}
	return f.kubeError()
}

// A fakeManager gives the reconcilers their client and their recorder. The embedded interfaces are nil.
type fakeManager struct {
	manager.Manager
	record.EventRecorder
	env *Env
}

func (m fakeManager) GetClient() client.Client {
	return reconciler.RuntimeAdapter{Client: cached{m.env.reconcilersClient()}}
}

// cached fails each Get, since a reconcile must never act on what a cache holds.
type cached struct{ client.Client }

func (cached) Get(context.Context, client.ObjectKey, object, ...client.GetOption) error {
	return errors.New("this read would come from the cache")
}

func (m fakeManager) GetAPIReader() client.Reader {
	get := func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o object, opts ...client.GetOption) error {
		m.env.Reads = append(m.env.Reads, key.Name)
		if m.env.Forbidden != "" && key.Name == m.env.Forbidden {
			return kerrors.NewForbidden(schema.GroupResource{}, key.Name, nil)
		}
		return c.Get(ctx, key, o, opts...)
	}
	return interceptor.NewClient(m.env.Kube, interceptor.Funcs{Get: get})
}

func (m fakeManager) GetCache() cache.Cache { return fakeCache{env: m.env} }

// A fakeCache stands for the watches on managed resources and on the metadata of ConfigMaps. It answers only Get.
type fakeCache struct {
	cache.Cache
	env *Env
}

func (c fakeCache) Get(ctx context.Context, key client.ObjectKey, obj object, _ ...client.GetOption) error {
	metadata, isConfigMap := obj.(*metav1.PartialObjectMetadata)
	if !isConfigMap {
		return c.env.Kube.Get(ctx, key, obj)
	}
	if c.env.StaleCache {
		return kerrors.NewNotFound(corev1.Resource("configmaps"), key.Name)
	}
	stored := &corev1.ConfigMap{}
	err := c.env.Kube.Get(ctx, key, stored)
	metadata.ObjectMeta = stored.ObjectMeta
	return err
}

func (m fakeManager) GetScheme() *runtime.Scheme                      { return scheme() }
func (m fakeManager) GetEventRecorderFor(string) record.EventRecorder { return m }

func (m fakeManager) AnnotatedEventf(_ runtime.Object, _ map[string]string, _, reason, format string, args ...any) {
	m.env.Writes++
	m.env.Events = append(m.env.Events, reason)
	m.env.leaks.shown(fmt.Sprintf(format, args...))
}
