package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const (
	quickstart = "examples/quickstart/xr.yaml"

	withEnvFrom = `{image: coder:v2.34.18, envFrom: [{secretRef: {name: settings}}]}`
	settings    = "apiVersion: v1\nkind: Secret\nmetadata: {name: settings, namespace: coder}\nstringData: {CODER_PG_CONNECTION_URL: 'postgres://coder:hunter2@db/coder'}\n"
	production  = `compositionSelector: {matchLabels: {coder.com/profile: production}}`
)

func resource(kind, spec string) string {
	return fmt.Sprintf("apiVersion: coder.com/v1alpha1\nkind: %s\nmetadata: {name: coder, namespace: coder}\nspec: %s\n", kind, spec)
}

func controlPlane(spec string) string { return resource("CoderControlPlane", spec) }

func TestSavedStatus(t *testing.T) {
	t.Parallel()
	got := invocation{xr: file(t, controlPlane("{}")+"status: {phase: Ready, database: {id: cluster-0123456789}}\n")}.run(t)
	if diff := cmp.Diff(invocation{xr: quickstart}.run(t).stdout, got.stdout); diff != "" {
		t.Errorf("a manifest that was saved from a cluster renders as a new one: -want, +got:\n%s", diff)
	}
}

func TestRefusals(t *testing.T) {
	type args struct {
		xr, composition, observed, required string
	}
	cases := map[string]struct {
		reason string
		args   args
		want   string
	}{
		"Unquoted": {
			reason: "YAML reads true as a boolean.",
			args:   args{xr: controlPlane(`{extraEnv: [{name: A, value: true}]}`)},
			want:   "spec.extraEnv[0].value: must be of type string: put the value in quotes",
		},
		"Quoted": {
			reason: "A number in quotes is text.",
			args:   args{xr: controlPlane(`{replicas: "2"}`)},
			want:   "spec.replicas: must be of type integer: remove any quotes",
		},
		"NoFields": {
			reason: "A feature isn't turned on by its name.",
			args:   args{xr: controlPlane(`{networkPolicy: true}`)},
			want:   "spec.networkPolicy: must be of type object: give it fields",
		},
		"Units": {
			reason: "A regular expression is no cure.",
			args:   args{xr: controlPlane(`{database: {walStorage: {size: 5GB}}}`)},
			want:   "write 5G or 5Gi",
		},
		"Retention": {
			reason: "A regular expression is no cure.",
			args:   args{xr: controlPlane(`{database: {backup: {retention: 30 days, objectStore: {destinationPath: "s3://b"}}}}`)},
			want:   "such as 30d",
		},
		"UnknownField": {
			reason: "The cluster refuses a field that it doesn't know.",
			args:   args{xr: controlPlane(`{service: {prot: 80}}`)},
			want:   "spec.service.prot: unknown field",
		},
		"UnknownMetadata": {
			reason: "Metadata has no schema in a CRD, and is checked all the same.",
			args:   args{xr: strings.Replace(controlPlane("{}"), "namespace", "namespce", 1)},
			want:   "metadata.namespce: unknown field",
		},
		"FractionalCPU": {
			reason: "The schema takes no fraction as a number.",
			args:   args{xr: controlPlane(`{resources: {requests: {cpu: 0.5}}}`)},
			want:   "coder/coder:\n  spec.resources.requests.cpu: the cluster refuses \"0.5\": write 500m",
		},
		"EverydaySize": {
			reason: "The schema's message is a regular expression.",
			args:   args{xr: controlPlane(`{database: {resources: {limits: {memory: 2GB}}}}`)},
			want:   "write 2G or 2Gi",
		},
		"UnquotedWildcard": {
			reason: "YAML takes it for an alias.",
			args:   args{xr: controlPlane("\n  wildcardAccessURL: *.apps.example.com")},
			want:   "line 5 has a value that starts with *: put it in quotes",
		},
		"InvalidName": {
			reason: "A name is a DNS subdomain.",
			args:   args{xr: strings.Replace(controlPlane("{}"), "name: coder", "name: My_Coder", 1)},
			want:   `metadata.name: Invalid value: "My_Coder"`,
		},
		"LongName": {
			reason: "Crossplane puts the name in a label.",
			args:   args{xr: strings.Replace(controlPlane("{}"), "name: coder", "name: "+strings.Repeat("a", 64), 1)},
			want:   "metadata.name: Too long",
		},
		"NoSpec": {
			reason: "Crossplane's CRDs require a spec.",
			args:   args{xr: controlPlane("")},
			want:   "write `spec: {}`",
		},
		"WrongKind": {
			reason: "A misspelt kind is named, with those that exist.",
			args:   args{xr: resource("CoderControlplane", "{}")},
			want:   `kind: "CoderControlplane" is unknown: use CoderControlPlane`,
		},
		"WrongGroup": {
			reason: "One of our kinds in another group isn't passed over as someone else's object.",
			args:   args{xr: strings.Replace(controlPlane("{}"), "coder.com/", "coder.io/", 1)},
			want:   `apiVersion: "coder.io/v1alpha1" is unknown`,
		},
		"NoComposite": {
			reason: "A file with nothing to render is an error, not an empty result.",
			args:   args{xr: settings},
			want:   "found kind Secret of v1",
		},
		"Twice": {
			reason: "One of two would be lost.",
			args:   args{xr: controlPlane("{}") + "---\n" + controlPlane("{replicas: 2}")},
			want:   "in the input twice",
		},
		"ObservedOfSeveral": {
			reason: "Observed objects belong to one composite.",
			args:   args{xr: controlPlane("{}") + "---\n" + resource("WorkspaceProxy", "{controlPlaneRef: {name: coder}}"), observed: settings},
			want:   "render them one at a time",
		},
		"ClaimWithCompositeField": {
			reason: "A claim is checked against its own CRD.",
			args:   args{xr: resource("CoderControlPlaneClaim", "{crossplane: {"+production+"}}")},
			want:   "spec.crossplane: unknown field",
		},
		"NoSuchComposition": {
			reason: "The default must not stand in for a Composition that was asked for.",
			args:   args{xr: controlPlane(`{crossplane: {compositionRef: {name: mine}}}`)},
			want:   "spec.crossplane.compositionRef: selects 0 Compositions",
		},
		"CompositionOfOtherKind": {
			reason: "--composition is never ignored.",
			args:   args{xr: controlPlane("{}"), composition: composition("WorkspaceProxy", "coderplane-function", "{}")},
			want:   "no Composition whose compositeTypeRef.kind is CoderControlPlane",
		},
		"OtherFunction": {
			reason: "Only our function runs here.",
			args:   args{xr: controlPlane("{}"), composition: composition("CoderControlPlane", "function-kcl", "{}")},
			want:   `function "function-kcl" is not part of coderplane`,
		},
		"SecretNotBase64": {
			reason: "The cluster would refuse that Secret.",
			args:   args{xr: controlPlane(withEnvFrom), required: strings.Replace(settings, "stringData", "data", 1)},
			want:   `Secret "settings": illegal base64`,
		},
		"Fatal": {
			reason: "The function's refusal is the error.",
			args: args{
				xr:       controlPlane(`{replicas: 4}`),
				required: "apiVersion: apiextensions.crossplane.io/v1beta1\nkind: EnvironmentConfig\nmetadata: {name: coderplane-policy}\ndata: {maxReplicas: 3}\n",
			},
			want: "maxReplicas",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := invocation{xr: file(t, tc.args.xr), composition: file(t, tc.args.composition), observed: file(t, tc.args.observed), required: file(t, tc.args.required)}.run(t)
			if !got.failed || got.stdout != "" || !strings.Contains(got.stderr, tc.want) {
				t.Errorf("%s\nwant a failure with %q and no output, got %+v", tc.reason, tc.want, got)
			}
		})
	}
}

func composition(kind, function, defaults string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: mine}
spec:
  compositeTypeRef: {apiVersion: coder.com/v1alpha1, kind: %s}
  pipeline:
    - {step: one, functionRef: {name: %s}, input: {apiVersion: fn.coder.com/v1alpha1, kind: Settings, defaults: %s}}
`, kind, function, defaults)
}

func TestInputs(t *testing.T) {
	type args struct {
		xr, composition, required string
		converged                 bool
	}
	// want describes the Deployment and the database.
	type want struct {
		Namespace string
		Paused    bool
		Instances int64
	}
	cases := map[string]struct {
		reason string
		args   args
		want   want
	}{
		"NoNamespace": {
			reason: "As with kubectl, a missing namespace is default.",
			args:   args{xr: strings.Replace(controlPlane("{}"), ", namespace: coder", "", 1)},
			want:   want{"default", true, 1},
		},
		"CompositionRef": {
			reason: "A name chooses among our Compositions.",
			args:   args{xr: controlPlane(`{crossplane: {compositionRef: {name: codercontrolplane-production}}}`)},
			want:   want{"coder", true, 3},
		},
		"ClaimSelector": {
			reason: "A claim's selector lies directly under its spec.",
			args:   args{xr: resource("CoderControlPlaneClaim", "{"+production+"}")},
			want:   want{"coder", true, 3},
		},
		"OwnComposition": {
			reason: "--composition is used although the XR doesn't name it, and may name the function as a cluster does.",
			args:   args{xr: controlPlane("{}"), composition: composition("CoderControlPlane", "team-coderplane-function", "{database: {instances: 2}}")},
			want:   want{"coder", true, 2},
		},
		"SecretBeside": {
			reason: "The function reads the other objects of the file, and a Secret's stringData as data.",
			args:   args{xr: "apiVersion: v1\nkind: Namespace\nmetadata: {name: coder}\n---\n" + settings + "---\n" + controlPlane(withEnvFrom)},
			want:   want{"coder", false, 0},
		},
		"SecretRequired": {
			reason: "An object of --required that names no namespace is in that of the XR.",
			args:   args{xr: controlPlane(withEnvFrom), required: strings.Replace(settings, ", namespace: coder", "", 1), converged: true},
			want:   want{"coder", false, 0},
		},
		"SecretMissing": {
			reason: "In the end state an empty placeholder stands in for a source of envFrom.",
			args:   args{xr: controlPlane(withEnvFrom), converged: true},
			want:   want{"coder", false, 1},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := invocation{xr: file(t, tc.args.xr), composition: file(t, tc.args.composition), required: file(t, tc.args.required), converged: tc.args.converged}.run(t)
			var got want
			for _, o := range out.objects(t) {
				spec, _ := o.Object["spec"].(map[string]any)
				switch o.GetKind() {
				case "Deployment":
					got.Namespace = o.GetNamespace()
					got.Paused = spec["paused"] == true
				case "Cluster":
					got.Instances = spec["instances"].(int64)
				}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
			if strings.Contains(out.stdout+out.stderr, "hunter2") {
				t.Error("the output holds the content of a Secret")
			}
		})
	}
}

func TestConvergedSaysWhyItIsNotReady(t *testing.T) {
	t.Parallel()
	out := invocation{xr: file(t, resource("WorkspaceProxy", "{controlPlaneRef: {name: elsewhere}}")), converged: true}.run(t)
	says := func(w string) bool {
		return strings.Contains(w, "without being Ready") && strings.Contains(w, "elsewhere")
	}
	if ready(out.objects(t)[0]) || !slices.ContainsFunc(out.warnings(), says) {
		t.Errorf("a proxy whose control plane is not in the input: want it not Ready, and a warning that names that, got:\n%s", out.stderr)
	}
}

// TestObservedFromCluster gives the objects owners as a real cluster does, with a UID that the manifest
// lacks, and puts another composite's object among them.
func TestObservedFromCluster(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"CoderControlPlane", "CoderControlPlaneClaim"} {
		xr := file(t, resource(kind, "{}"))
		objects := invocation{xr: xr, converged: true}.run(t).objects(t)
		uid := string(metav1.GetControllerOf(objects[1]).UID)
		live := strings.NewReplacer(uid, "11111111-2222-3333-4444-555555555555", "coder-xxxxx", "coder-7fk2p").Replace(observed(t, objects[1:]))

		neighbour := "---\napiVersion: v1\nkind: Service\nmetadata: {name: other, annotations: {crossplane.io/composition-resource-name: coder-service}, " +
			"ownerReferences: [{apiVersion: coder.com/v1alpha1, kind: " + objects[0].GetKind() + ", name: other, uid: other, controller: true}]}\n"

		out := invocation{xr: xr, observed: file(t, live+neighbour)}.run(t)
		if !ready(out.objects(t)[0]) {
			t.Errorf("%s: want Ready, got:\n%s", kind, out.stdout)
		}
	}
}

// TestTrackingStaysOnTheManifest matters because a GitOps tool prunes what bears its mark and isn't in Git.
func TestTrackingStaysOnTheManifest(t *testing.T) {
	t.Parallel()
	const marks = `namespace: coder, labels: {app.kubernetes.io/instance: tracked, kustomize.toolkit.fluxcd.io/name: tracked},
  annotations: {argocd.argoproj.io/tracking-id: tracked, kubectl.kubernetes.io/last-applied-configuration: tracked}`
	for _, kind := range []string{"CoderControlPlane", "CoderControlPlaneClaim"} {
		marked := strings.Replace(resource(kind, "{bootstrap: {}, expose: {ingress: {host: example.com}}}"), "namespace: coder", marks, 1)
		objects := invocation{xr: file(t, marked), converged: true}.run(t).objects(t)
		for i, o := range objects {
			want := i == 0 // The composite is printed first.
			if got := strings.Contains(fmt.Sprint(o.Object), "tracked"); got != want {
				t.Errorf("%s: %s: want the marks there to be %t", kind, manifest.Name(o), want)
			}
		}
	}
}
