package xpkg

import (
	"testing"

	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	pkgmetav1 "github.com/crossplane/crossplane/apis/v2/pkg/meta/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

var team = Release{host: "example.com", path: "team", Version: "v1.2.3"}

// The configuration and the manifests must agree on what is installed, and under which name.
func TestConfigurationMatchesManifests(t *testing.T) {
	type summary struct {
		Packages  map[string]string
		Functions map[string]bool
	}
	want := summary{
		Packages: map[string]string{
			"Function":      "example.com/team/coderplane-function:v1.2.3",
			"Provider":      "example.com/team/coderplane-provider:v1.2.3",
			"Configuration": "example.com/team/coderplane:v1.2.3",
		},
		Functions: map[string]bool{"team-coderplane-function": true},
	}

	objs, err := contents(Configuration, team)
	if err != nil {
		t.Fatal(err)
	}
	got := summary{map[string]string{}, map[string]bool{}}
	for _, o := range objs {
		switch o.GetKind() {
		case "Configuration":
			err = edit(o, func(c *pkgmetav1.Configuration) {
				got.Packages[c.Kind] = "example.com/team/" + c.Name + ":" + c.Annotations[AnnotationVersion]
				for _, d := range c.Spec.DependsOn {
					got.Packages[*d.Kind] = *d.Package + ":" + d.Version
				}
			})
		case "Composition":
			err = edit(o, func(c *extv1.Composition) { got.Functions[c.Spec.Pipeline[0].FunctionRef.Name] = true })
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("contents(): -want, +got:\n%s", diff)
	}

	objs, err = Manifests(team, CrossplaneNamespace)
	if err != nil {
		t.Fatal(err)
	}
	got = summary{map[string]string{}, map[string]bool{}}
	for _, o := range objs {
		if ref := manifest.String(o, "spec", "package"); ref != "" {
			got.Packages[o.GetKind()] = ref
		}
		if o.GetKind() == "Function" {
			got.Functions[o.GetName()] = true
		}
		if a := o.GetAnnotations(); a["kustomize.toolkit.fluxcd.io/prune"] != "disabled" || a["argocd.argoproj.io/sync-options"] != "Prune=false,Delete=false" {
			t.Errorf("%s may be pruned, which would delete every control plane", manifest.Name(o))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("manifests(): -want, +got:\n%s", diff)
	}
}
