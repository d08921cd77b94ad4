package reconciler

import (
	"context"
	"fmt"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// TestRuntimeCallOrder runs crossplane-runtime's own reconciler with no adapter, and holds its calls against what
// RuntimeAdapter takes for granted. If it fails after an upgrade, check the adapter before you change the lists.
func TestRuntimeCallOrder(t *testing.T) {
	cases := map[string]struct {
		reason      string
		observation managed.ExternalObservation
		// unansweredRead leaves the publisher's read as the adapter does.
		unansweredRead bool
		want           []string
	}{
		"Create": {
			reason: "The resource is read first, and updated after Observe and Create. Its status is written last.",
			want: []string{
				"get the resource", "Observe the resource",
				"get the Secret that the publisher wants", "create *v1.Secret",
				"update the resource", "update the resource",
				"Create the resource", "update the resource",
				"get the Secret that the publisher wants",
				"update the status of the resource",
			},
		},
		"Update": {
			reason:      "No status is written between Observe and Update, so a step can't rely on what Observe has set.",
			observation: managed.ExternalObservation{ResourceExists: true},
			want: []string{
				"get the resource", "Observe the resource",
				"get the Secret that the publisher wants", "create *v1.Secret",
				"update the resource", "Update the resource",
				"get the Secret that the publisher wants",
				"update the status of the resource",
			},
		},
		"PublisherGetsNoAnswer": {
			reason:         "A publisher whose read changes nothing writes no Secret.",
			observation:    managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true},
			unansweredRead: true,
			want: []string{
				"get the resource", "Observe the resource",
				"get the Secret that the publisher wants",
				"update the resource",
				"update the status of the resource",
			},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			user := &v1alpha1.User{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "admin", UID: "uid"}}
			user.SetManagementPolicies(xpv2.ManagementPolicies{xpv2.ManagementActionAll})
			user.SetWriteConnectionSecretToReference(&xpv2.LocalSecretReference{Name: "details"})

			scheme := runtime.NewScheme()
			scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{})
			if err := v1alpha1.AddToScheme(scheme); err != nil {
				t.Fatal(err)
			}
			kube := fake.NewClientBuilder().WithScheme(scheme).WithObjects(user).WithStatusSubresource(user).Build()
			calls := &callLog{Client: kube, unansweredRead: tc.unansweredRead}

			connect := func(context.Context, resource.Managed) (managed.ExternalClient, error) {
				return calls.external(tc.observation), nil
			}
			kind := resource.ManagedKind(v1alpha1.GroupVersion.WithKind(v1alpha1.KindUser))
			reconciler := managed.NewReconciler(clientManager{client: calls}, kind,
				managed.WithExternalConnector(managed.ExternalConnectorFn(connect)),
				managed.WithManagementPolicies(),
				managed.WithInitializers(),
			)
			request := reconcile.Request{NamespacedName: client.ObjectKeyFromObject(user)}
			if _, err := reconciler.Reconcile(t.Context(), request); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tc.want, calls.seen); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

// A callLog is a Kubernetes client that notes each call. "The resource" is the very object of the first read.
type callLog struct {
	client.Client
	unansweredRead bool
	resource       client.Object
	seen           []string
}

func (l *callLog) note(verb string, obj client.Object) {
	if _, ok := obj.(Managed); ok && len(l.seen) == 0 {
		l.resource = obj
	}
	switch {
	case obj == l.resource:
		l.seen = append(l.seen, verb+" the resource")
	case verb == "get" && isPublishersRead(obj):
		l.seen = append(l.seen, "get the Secret that the publisher wants")
	default:
		l.seen = append(l.seen, fmt.Sprintf("%s %T", verb, obj))
	}
}

func (l *callLog) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	l.note("get", obj)
	if l.unansweredRead && isPublishersRead(obj) {
		return nil
	}
	return l.Client.Get(ctx, key, obj, opts...)
}

func (l *callLog) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	l.note("create", obj)
	return l.Client.Create(ctx, obj, opts...)
}

func (l *callLog) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	l.note("update", obj)
	return l.Client.Update(ctx, obj, opts...)
}

func (l *callLog) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	l.note("patch", obj)
	return l.Client.Patch(ctx, obj, patch, opts...)
}

func (l *callLog) Status() client.SubResourceWriter { return statusLog{l.Client.Status(), l} }

func (l *callLog) external(observation managed.ExternalObservation) managed.ExternalClient {
	return managed.ExternalClientFns{
		ObserveFn: func(_ context.Context, mg resource.Managed) (managed.ExternalObservation, error) {
			l.note("Observe", mg)
			return observation, nil
		},
		CreateFn: func(_ context.Context, mg resource.Managed) (managed.ExternalCreation, error) {
			l.note("Create", mg)
			return managed.ExternalCreation{}, nil
		},
		UpdateFn: func(_ context.Context, mg resource.Managed) (managed.ExternalUpdate, error) {
			l.note("Update", mg)
			return managed.ExternalUpdate{}, nil
		},
		DisconnectFn: func(context.Context) error { return nil },
	}
}

type statusLog struct {
	client.SubResourceWriter
	calls *callLog
}

func (s statusLog) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	s.calls.note("update the status of", obj)
	return s.SubResourceWriter.Update(ctx, obj, opts...)
}

// A clientManager has the two things that the managed reconciler asks of a manager.
type clientManager struct {
	manager.Manager
	client client.Client
}

func (m clientManager) GetClient() client.Client   { return m.client }
func (m clientManager) GetScheme() *runtime.Scheme { return m.client.Scheme() }
