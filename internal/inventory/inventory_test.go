package inventory

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"
)

// The tests of the command's package workspaces take whole inventories, from fake servers.

type reply string

func (r reply) Read(context.Context, string) ([]byte, error) { return []byte(r), nil }

func TestReadState(t *testing.T) {
	state := func(mode, resourceType, attributes string) reply {
		return reply(fmt.Sprintf(`{"resources":[{"mode":%q,"type":%q,"instances":[{"attributes":%s}]}]}`, mode, resourceType, attributes))
	}
	const typed = `{"metadata":[{"name":"a","namespace":"n","uid":"u","annotations":null}],"spec":[{"replicas":"1"}]}`
	volume := Ref{Kind: KindVolume, Namespace: "n", Name: "a"}
	deployment := Ref{Kind: KindDeployment, Namespace: "n", Name: "a"}

	for name, tc := range map[string]struct {
		state reply
		want  []Record
	}{
		"NoState":      {"", nil},
		"Volume":       {state("managed", "kubernetes_persistent_volume_claim_v1", typed), []Record{{Ref: volume, UID: "u"}}},
		"OlderName":    {state("managed", "kubernetes_deployment", typed), []Record{{Ref: deployment, UID: "u"}}},
		"ScaledToZero": {state("managed", "kubernetes_deployment", strings.Replace(typed, `"1"`, `"0"`, 1)), []Record{{Ref: deployment, UID: "u", ScaledToZero: true}}},
		"DataSource":   {state("data", "kubernetes_persistent_volume_claim_v1", typed), nil},
		"OtherType":    {state("managed", "aws_instance", `{"metadata":"of another shape"}`), nil},
		"OtherCluster": {state("managed", "kubernetes_pod", strings.Replace(typed, "null", `{"coder.com/other-cluster":"true"}`, 1)), nil},
		"Manifest": {
			state("managed", typeManifest, `{"manifest":{"value":{"kind":"PersistentVolumeClaim","metadata":{"name":"a","namespace":"n"}},"type":["object",{}]}}`),
			[]Record{{Ref: volume}},
		},
		"ManifestOfOtherKind": {state("managed", typeManifest, `{"manifest":{"value":{"kind":"Secret","metadata":{"name":"a"}}}}`), nil},
		"Kubectl":             {state("managed", typeKubectlManifest, `{"kind":"Deployment","name":"a","namespace":"n"}`), []Record{{Ref: deployment}}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := ReadState(t.Context(), tc.state, "b")
			if diff := cmp.Diff(tc.want, got); diff != "" || err != nil {
				t.Errorf("ReadState(): %v, -want, +got:\n%s", err, diff)
			}
		})
	}

	_, err := ReadState(t.Context(), reply(`{"resources": #secret}`), "b")
	if err == nil || strings.Contains(err.Error(), "#") {
		t.Errorf("a broken state must be an error that quotes none of it, and is: %v", err)
	}
}

func TestFindReach(t *testing.T) {
	kube := fake.NewClientBuilder().WithScheme(runtime.NewScheme())
	add := func(kind, namespace, spec string) {
		o := &unstructured.Unstructured{}
		text := fmt.Sprintf("{apiVersion: coder.com/v1alpha1, kind: %s, metadata: {namespace: %s, name: a}, spec: %s}", kind, namespace, spec)
		if err := yaml.Unmarshal([]byte(text), &o.Object); err != nil {
			t.Fatal(err)
		}
		kube.WithObjects(o)
	}
	add("CoderWorkspaceAccess", "direct", "{controlPlaneRef: {namespace: coder, name: coder}}")
	add("CoderProvisioner", "builders", `{coderURL: "http://coder.coder.svc"}`)
	add("CoderWorkspaceAccess", "through-builders", "{provisionerRef: {namespace: builders, name: a}}")
	add("CoderProvisionerClaim", "coder", "{controlPlaneRef: {name: coder}}")
	add("CoderWorkspaceAccess", "through-own", "{provisionerRef: {namespace: coder, name: a}}")

	add("CoderWorkspaceAccess", "others", "{controlPlaneRef: {namespace: other, name: coder}}")
	add("CoderProvisioner", "other", "{controlPlaneRef: {name: coder}}")
	add("CoderProvisioner", "public", `{coderURL: "https://coder.coder.example.com"}`)
	add("CoderWorkspaceAccess", "through-other", "{provisionerRef: {namespace: other, name: a}}")

	got, err := FindReach(t.Context(), kube.Build(), "coder")
	want := []string{"coder", "builders", "direct", "through-builders", "through-own"}
	if diff := cmp.Diff(want, got.Namespaces); diff != "" || err != nil {
		t.Errorf("FindReach(): %v, -want, +got:\n%s", err, diff)
	}
}

func TestWorkloadThatIsScaledToZero(t *testing.T) {
	stopped := Build{Status: StatusStopped, Resources: []Resource{{Type: "kubernetes_deployment"}}}
	for _, hasPods := range []bool{false, true} {
		object := &Object{Ref: Ref{Kind: KindDeployment}, hasPods: hasPods}
		if accountedFor(stopped, []*Object{object}) == hasPods || hasDrifted(stopped, Record{ScaledToZero: true}, object) != hasPods {
			t.Errorf("it must have its state read, and have drifted, just if it has pods. It has pods: %t", hasPods)
		}
	}
}
