package status

import (
	"slices"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/runtime"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

func TestEveryKindIsShown(t *testing.T) {
	s := runtime.NewScheme()
	if err := provider.AddToScheme(s); err != nil {
		t.Fatal(err)
	}
	var managed []string
	for kind := range s.KnownTypes(provider.GroupVersion) {
		obj, _ := s.New(provider.GroupVersion.WithKind(kind))
		if _, ok := obj.(interface {
			ManagedStatus() *xpv2.ManagedResourceStatus
		}); ok {
			managed = append(managed, kind)
		}
	}
	if slices.Sort(managed); !slices.Equal(managed, slices.Sorted(slices.Values(otherKinds))) {
		t.Errorf("otherKinds is %q, want each of %q", otherKinds, managed)
	}
}
