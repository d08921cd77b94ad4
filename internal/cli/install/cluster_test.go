package install

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

var team, _ = xpkg.NewRelease("example.com/team", "v1.2.3")

func clusterOf(t *testing.T, docs ...string) *cluster {
	t.Helper()
	objs, err := manifest.Parse([]byte("---\n" + strings.Join(docs, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	b := fake.NewClientBuilder().WithScheme(runtime.NewScheme())
	for _, o := range objs {
		b.WithObjects(o)
	}
	return &cluster{kube: b.Build(), timeout: time.Minute}
}

func crdNamed(name string) string {
	return fmt.Sprintf("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: %s", name)
}

func providerNamed(name, ref string) string {
	return fmt.Sprintf("apiVersion: pkg.crossplane.io/v1\nkind: Provider\nmetadata: {name: %s}\nspec: {package: %q}", name, ref)
}

// says returns want if the error has it, and otherwise all that the error says.
func says(err error, want string) string {
	switch {
	case err == nil:
		return ""
	case want != "" && strings.Contains(err.Error(), want):
		return want
	}
	return err.Error()
}

func TestPreflight(t *testing.T) {
	v1, v2, cnpg := crdNamed(crdOfCrossplane), crdNamed(crdOfCrossplaneV2), crdNamed(crdOfCNPG)
	const class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: a, annotations: {" + annotationDefaultClass + ": %q}}"
	storage := fmt.Sprintf(class, "true")
	controlPlanes := crdNamed("codercontrolplanes.coder.com")
	const ownedByXRD = "\n  ownerReferences: [{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, name: x, uid: x, controller: true}]"

	type want struct {
		Warnings []string
		Err      string
	}
	cases := map[string]struct {
		reason string
		args   []string
		want   want
	}{
		"Fresh":         {reason: "Both operators are there.", args: []string{storage, v1, v2, cnpg}},
		"NoCrossplane":  {reason: "Nothing can be installed.", args: []string{storage, cnpg}, want: want{Err: msgNoCrossplane}},
		"OldCrossplane": {reason: "Namespaced XRs need version 2.", args: []string{storage, v1, cnpg}, want: want{Err: msgOldCrossplane}},
		"NoCNPG":        {reason: "A database of one's own needs none.", args: []string{storage, v1, v2}, want: want{Warnings: []string{msgNoCNPG}}},
		"NoDefaultClass": {
			reason: "A class that isn't the default gives no volume unasked.",
			args:   []string{fmt.Sprintf(class, "false"), v1, v2, cnpg},
			want:   want{Warnings: []string{msgNoStorageClass}},
		},
		"EveryLack": {
			reason: "One run names all that is missing.",
			args:   []string{crdNamed("other.example.com")},
			want:   want{Warnings: []string{msgNoCNPG, msgNoStorageClass}, Err: msgNoCrossplane},
		},
		"CoderK8s": {
			reason: "An XRD would adopt the operator's CRD.",
			args:   []string{storage, v1, v2, cnpg, controlPlanes},
			want:   want{Err: "[codercontrolplanes.coder.com] belong to another operator"},
		},
		"Upgrade": {
			reason: "Our own CRDs and packages are no obstacle, even from another host.",
			args:   []string{storage, v1, v2, cnpg, controlPlanes + ownedByXRD, providerNamed("team-coderplane-provider", "old.example.com/team/coderplane-provider:v1.0.0")},
		},
		"OtherPath": {
			reason: "Two providers would fight over their CRDs.",
			args:   []string{storage, v1, v2, cnpg, providerNamed("coderplane-provider", "example.com/coderplane-provider:v1.0.0")},
			want:   want{Err: "would add a second one named team-coderplane-provider"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			warnings, err := clusterOf(t, tc.args...).preflight(t.Context(), team)
			if diff := cmp.Diff(tc.want, want{warnings, says(err, tc.want.Err)}); diff != "" {
				t.Errorf("%s\npreflight(): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestCheckPackage(t *testing.T) {
	healthyAt := func(version string) string {
		return providerNamed(team.Name(xpkg.Provider), team.Reference(xpkg.Provider)) + fmt.Sprintf(`
status:
  currentIdentifier: %s:%s
  currentRevision: current
  conditions: [{type: Installed, status: "True"}, {type: Healthy, status: "True"}]`, team.Source(xpkg.Provider), version)
	}
	revision := func(runtime string) string {
		return fmt.Sprintf(`
apiVersion: pkg.crossplane.io/v1
kind: ProviderRevision
metadata: {name: current}
status:
  conditions: [{type: RevisionHealthy, status: "True"}, {type: RuntimeHealthy, status: %q, message: no pod}]`, runtime)
	}
	cases := map[string]struct {
		reason string
		args   []string
		want   string
	}{
		"Healthy":     {reason: "The release runs.", args: []string{healthyAt("v1.2.3"), revision("True")}},
		"OldVersion":  {reason: "The old version's health doesn't count.", args: []string{healthyAt("v1.0.0"), revision("True")}, want: "is not yet at v1.2.3"},
		"StaleHealth": {reason: "The revision knows first, and says why.", args: []string{healthyAt("v1.2.3"), revision("False")}, want: "is not yet RuntimeHealthy: no pod"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			err := clusterOf(t, tc.args...).checkPackage(t.Context(), xpkg.Provider, team)
			if diff := cmp.Diff(tc.want, says(err, tc.want)); diff != "" {
				t.Errorf("%s\ncheckPackage(): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestProvidersRightsFollowCrossplane(t *testing.T) {
	const binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %s}, subjects: [{namespace: upbound}]}"
	for name, want := range map[string]string{"crossplane": "upbound", "another": "crossplane-system"} {
		namespace, err := clusterOf(t, fmt.Sprintf(binding, name)).crossplaneNamespace(t.Context())
		objects, manifestsErr := xpkg.Manifests(team, namespace)
		text, _ := manifest.Marshal(objects...)
		if err != nil || manifestsErr != nil || !strings.Contains(string(text), "name: system:serviceaccounts:"+want+"\n") {
			t.Errorf("with the binding %s, the ServiceAccounts of %s get no rights: %v, %v", name, want, err, manifestsErr)
		}
	}
}
