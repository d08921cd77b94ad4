package apiserver

import (
	"path/filepath"
	"testing"
	"time"

	authv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/table"
)

func TestProviderReadsOnlyThePolicy(t *testing.T) {
	may := func(verb, name string) bool {
		review := &authv1.SubjectAccessReview{Spec: authv1.SubjectAccessReviewSpec{
			User:   "system:serviceaccount:anywhere:coderplane-provider-0123",
			Groups: []string{"system:serviceaccounts", "system:serviceaccounts:anywhere", "system:authenticated"},
			ResourceAttributes: &authv1.ResourceAttributes{
				Group: "apiextensions.crossplane.io", Resource: "environmentconfigs", Verb: verb, Name: name,
			},
		}}
		if err := kube.Create(t.Context(), review); err != nil {
			t.Fatal(err)
		}
		return review.Status.Allowed
	}
	for _, o := range read(t, filepath.Join(fixture.Root(), "package", "rbac.yaml")) {
		if err := apply(t, o, ""); err != nil {
			t.Fatal(err)
		}
	}
	// The server authorizes from a cache.
	for start := time.Now(); !may("get", input.PolicyName); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > fixture.Patience {
			t.Fatal("the provider may not read the policy")
		}
	}
	more := may("get", "other") || may("list", "") || may("patch", input.PolicyName)
	table.Check(t, "It may do nothing else.", false, more)
}

// People set these on the composed Template, which Crossplane goes on applying.
func TestRetryAnnotationsStay(t *testing.T) {
	ns := restricted(t.Context(), t)
	compose := func(hash string) *manifest.Object {
		o := manifest.New(provider.APIVersion, provider.KindTemplate, ns, "coder.t")
		o.SetAnnotations(map[string]string{"coder.com/spec-hash": hash})
		o.Object["spec"] = table.Parse[manifest.Fields](t, "forProvider: {name: t, git: {url: 'https://a.test/a'}, test: {}}")
		if err := apply(t, o, ns); err != nil {
			t.Fatal(err)
		}
		if err := kube.Get(t.Context(), client.ObjectKeyFromObject(o), o); err != nil {
			t.Fatal(err)
		}
		return o
	}
	o := compose("1")
	want := map[string]string{
		"coder.com/spec-hash": "1", provider.AnnotationRetryImport: "a", provider.AnnotationRetryTest: "b",
	}
	o.SetAnnotations(want)
	if err := kube.Update(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	want["coder.com/spec-hash"] = "2"
	table.Check(t, "An apply leaves them alone.", want, compose("2").GetAnnotations())
}
