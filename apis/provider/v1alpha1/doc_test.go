package v1alpha1

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The constant Group is released, so the kind of that name has a Go type of another.
func TestGroup(t *testing.T) {
	s := runtime.NewScheme()
	if err := AddToScheme(s); err != nil {
		t.Fatal(err)
	}
	want := schema.GroupVersionKind{Group: GroupName, Version: Version, Kind: "Group"}
	if got, _, err := s.ObjectKinds(&Group{}); len(got) != 1 || got[0] != want {
		t.Errorf("Group is %v with error %v, want only %v", got, err, want)
	}
}
