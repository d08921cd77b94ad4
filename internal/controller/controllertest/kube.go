package controllertest

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/uuid"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

func newKube() client.WithWatch {
	return fake.NewClientBuilder().
		WithScheme(scheme()).
		// The default tracker keeps managed fields, at many times the cost.
		WithObjectTracker(clienttesting.NewObjectTracker(scheme(), serializer.NewCodecFactory(scheme()).UniversalDecoder())).
		WithStatusSubresource(&v1alpha1.OperatorAccess{}, &v1alpha1.User{}, &v1alpha1.License{}, &v1alpha1.ProxyRegistration{}, &v1alpha1.ProvisionerKey{}, &v1alpha1.Template{}).
		WithInterceptorFuncs(interceptor.Funcs{Create: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.CreateOption) error {
			obj.SetUID(uuid.NewUUID())
			return c.Create(ctx, obj, opts...)
		}}).
		Build()
}

// watched is the reconcilers' client.
func (e *Env) watched() client.Client {
	return interceptor.NewClient(e.Kube, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.CreateOption) error {
			if e.Terminating {
				err := kerrors.NewForbidden(corev1.Resource("namespaces"), Namespace, nil)
				err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}
				return err
			}
			return e.write("create", obj, func(o client.Object) error { return c.Create(ctx, o, opts...) })
		},
		Update: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.UpdateOption) error {
			return e.write("update", obj, func(o client.Object) error { return c.Update(ctx, o, opts...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
			return e.write("patch", obj, func(o client.Object) error { return c.Patch(ctx, o, patch, opts...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.DeleteOption) error {
			return e.write("delete", obj, func(o client.Object) error { return c.Delete(ctx, o, opts...) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, obj client.Object, opts ...client.SubResourceUpdateOption) error {
			return e.write("update the status of", obj, func(o client.Object) error { return c.Status().Update(ctx, o, opts...) })
		},
	})
}

func (e *Env) write(verb string, obj client.Object, do func(client.Object) error) error {
	e.Writes++
	e.leaks.stored(obj)
	f := e.faults.next(step{kube: true, name: verb + " " + obj.GetName()})
	if f == nil {
		return do(obj)
	}
	if f.after {
		_ = do(obj.DeepCopyObject().(client.Object)) // The caller never sees the outcome.
	}
	return f.kubeError()
}

type recorder struct{ *Env }

func (r recorder) Event(_ runtime.Object, e event.Event) {
	r.Writes++
	r.Events = append(r.Events, string(e.Reason))
	r.leaks.shown(e.Message)
}

func (r recorder) WithAnnotations(...string) event.Recorder { return r }
