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
	want := schema.GroupVersionKind{Group: Group, Version: Version, Kind: "Group"}
	if got, _, err := s.ObjectKinds(&CoderGroup{}); len(got) != 1 || got[0] != want {
		t.Errorf("CoderGroup is %v with error %v, want only %v", got, err, want)
	}
}
