package reconciler

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

func TestDesiredStateChanged(t *testing.T) {
	cases := map[string]struct {
		reason string
		args   metav1.ObjectMeta
		want   bool
	}{
		"Spec":    {"An edit or a deletion wakes a resource.", metav1.ObjectMeta{Generation: 1}, true},
		"Request": {"So does an annotation of the user's.", metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.AnnotationRegenerateToken: "1"}}, true},
		"Claim":   {"A pass's own claim doesn't.", metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.AnnotationCreating: "edge"}}, false},
		"Status":  {"Nor does its status.", metav1.ObjectMeta{ResourceVersion: "2"}, false},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := desiredStateChanged(event.UpdateEvent{ObjectOld: &v1alpha1.ProxyRegistration{}, ObjectNew: &v1alpha1.ProxyRegistration{ObjectMeta: tc.args}})
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\ndesiredStateChanged(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
