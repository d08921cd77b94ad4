package reconciler

import (
	"context"
	"testing"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A list of references names an inactive kind, and is woken by a User, as a single reference is.
func TestUsers(t *testing.T) {
	scheme, in := runtime.NewScheme(), metav1.ObjectMeta{Namespace: "team", Name: "a"}
	_ = v1alpha1.AddToScheme(scheme)
	inactive := func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
		return &apimeta.NoKindMatchError{}
	}
	kube := fake.NewClientBuilder().WithScheme(scheme).WithInterceptorFuncs(interceptor.Funcs{List: inactive}).Build()
	s := &Scope{Resource: &v1alpha1.Group{ObjectMeta: in}, Kube: kube, r: &Reconciler{reads: newTracker()}}

	if _, err := s.Users(t.Context()); err == nil || s.diagnose(err).Reason != v1alpha1.ReasonInputMissing {
		t.Errorf("got %v, want InputMissing", err)
	}
	if woken := s.r.reads.readersOf(&v1alpha1.User{})(t.Context(), &v1alpha1.User{ObjectMeta: in}); len(woken) != 1 {
		t.Errorf("a User wakes %v, want the group", woken)
	}
}
