package reconciler

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

func TestDesiredStateChanged(t *testing.T) {
	cases := map[string]struct {
		reason string
		args   metav1.ObjectMeta
		want   bool
	}{
		"Spec": {"An edit or a deletion triggers a reconcile.", metav1.ObjectMeta{Generation: 1}, true},
		"Request": {
			"So does an annotation of the user's.",
			metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.AnnotationRegenerateToken: "1"}},
			true,
		},
		"Creating": {
			"The provider's own annotation doesn't.",
			metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.AnnotationCreating: "edge"}},
			false,
		},
		"Status": {"Nor does its status.", metav1.ObjectMeta{ResourceVersion: "2"}, false},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := desiredStateChanged(
				event.UpdateEvent{
					ObjectOld: &v1alpha1.ProxyRegistration{},
					ObjectNew: &v1alpha1.ProxyRegistration{ObjectMeta: tc.args},
				},
			)
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\ndesiredStateChanged(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestTracker(t *testing.T) {
	key := func(namespace, name string) client.ObjectKey {
		return client.ObjectKey{Namespace: namespace, Name: name}
	}
	reads := newTracker()
	reads.add(key("team", "a"), &corev1.Secret{}, key("platform", "token"))
	reads.add(key("team", "a"), &corev1.ConfigMap{}, key("team", "files"))
	reads.add(key("team", "b"), &corev1.Secret{}, key("platform", "token"))
	reads.add(key("team", "b"), &v1alpha1.User{}, key("team", ""))
	reads.add(key("team", "gone"), &corev1.Secret{}, key("platform", "token"))
	reads.forget(key("team", "gone"))

	cases := map[string]struct {
		reason  string
		kind    client.Object
		changed client.ObjectKey
		want    []string
	}{
		"Shared": {
			"All that read an object are found, but none that was forgotten.",
			&corev1.Secret{},
			key("platform", "token"),
			[]string{"team/a", "team/b"},
		},
		"Listed":         {"A selector reads all of its namespace.", &v1alpha1.User{}, key("team", "any"), []string{"team/b"}},
		"SecondRead":     {"Each read of a reconcile counts.", &corev1.ConfigMap{}, key("team", "files"), []string{"team/a"}},
		"OtherKind":      {"A Secret is not the ConfigMap of its name.", &corev1.Secret{}, key("team", "files"), nil},
		"OtherNamespace": {"Names repeat between namespaces.", &corev1.Secret{}, key("team", "token"), nil},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			changed := &metav1.PartialObjectMetadata{
				ObjectMeta: metav1.ObjectMeta{Namespace: tc.changed.Namespace, Name: tc.changed.Name},
			}
			var got []string
			for _, req := range reads.readersOf(tc.kind)(t.Context(), changed) {
				got = append(got, req.String())
			}
			slices.Sort(got)
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nreadersOf(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestTrackerKeepsNothingOfWhatHasGone(t *testing.T) {
	reader, token := client.ObjectKey{Name: "a"}, client.ObjectKey{Name: "token"}
	reads := newTracker()
	reads.add(reader, &corev1.Secret{}, token)
	reads.add(reader, &corev1.Secret{}, token)
	reads.forget(reader)
	if len(reads.readers) > 0 || len(reads.reads) > 0 {
		t.Errorf("it still has %v and %v", reads.readers, reads.reads)
	}
}

func TestReferentChanged(t *testing.T) {
	status := func(at v1alpha1.UserObservation) *v1alpha1.User {
		return &v1alpha1.User{Status: v1alpha1.UserStatus{AtProvider: at}}
	}
	for name, tc := range map[string]struct {
		now  *v1alpha1.User
		want bool
	}{
		"ID":     {status(v1alpha1.UserObservation{ID: "a"}), true},
		"Labels": {&v1alpha1.User{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"a": "a"}}}, true},
		"Owner":  {&v1alpha1.User{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{UID: "a"}}}}, true},
		"Other":  {status(v1alpha1.UserObservation{Status: "active"}), false},
	} {
		if got := referentChanged(event.UpdateEvent{ObjectOld: &v1alpha1.User{}, ObjectNew: tc.now}); got != tc.want {
			t.Errorf("%s: referentChanged(...) is %t, want %t", name, got, tc.want)
		}
	}
}
