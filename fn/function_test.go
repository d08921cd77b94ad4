package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
)

// production is a control plane with most things on, at rest.
func production(t testing.TB, spec string) *cluster {
	c := newCluster(t, controlPlane, "coder", `{
		expose: {ingress: {host: coder.example.com, wildcardHost: '*.coder.example.com', tls: {issuerRef: {name: ca}}}},
		oidc: {issuerURL: 'https://id.example.com', clientID: coder, clientSecretRef: {name: oidc}},
		metrics: {enabled: true}, licenseSecretRef: {name: license}, `+spec+`}`)
	c.useComposition("../compositions/production/codercontrolplane.yaml")
	c.put(secret("oidc", "clientSecret", canary))
	c.settle()
	if !c.ready {
		t.Fatalf("it isn't Ready: %s %s", fatal(c.rsp), toJSON(c.xr.Object["status"]))
	}
	return c
}

const oneAdmin = "bootstrap: {adminUsers: [" + adminA + "]}"

func TestPipelineStep(t *testing.T) {
	c := production(t, oneAdmin)
	earlier := &fnv1.Resource{Resource: c.toStruct(c.parse("{apiVersion: v1, kind: ConfigMap}"))}
	req := proto.CloneOf(c.req)
	req.Meta = &fnv1.RequestMeta{Tag: "tag"}
	req.Context = c.toStruct(c.parse("key: value"))
	req.Observed.Resources["theirs"] = earlier
	req.Desired = &fnv1.State{
		Composite: &fnv1.Resource{Resource: c.toStruct(c.parse("status: {theirs: 1}")), ConnectionDetails: map[string][]byte{"a": {1}}},
		Resources: map[string]*fnv1.Resource{"theirs": earlier},
	}
	before := proto.CloneOf(req)

	want := proto.CloneOf(c.rsp)
	want.Meta.Tag = "tag"
	want.Context = req.Context
	want.Desired.Resources["theirs"] = earlier
	want.Desired.Composite.ConnectionDetails = req.Desired.Composite.ConnectionDetails
	child(want.Desired.Composite.Resource, "status").Fields["theirs"] = child(req.Desired.Composite.Resource, "status").Fields["theirs"]

	if diff := cmp.Diff(want, run(t, req), protocmp.Transform()); diff != "" {
		t.Errorf("what earlier steps made should pass through: -want, +got:\n%s", diff)
	}
	if !proto.Equal(before, req) {
		t.Error("the request was changed")
	}
	if want.Desired.Composite.Ready != fnv1.Ready_READY_UNSPECIFIED {
		t.Error("the composite is declared ready, so other steps' resources wouldn't count")
	}

	req.Desired.Resources["coder-service"] = earlier
	c.call(req)
	if !strings.Contains(fatal(c.rsp), "an earlier step") {
		t.Errorf("another step's resource should not be overwritten, got the result %q", fatal(c.rsp))
	}
}

func TestLaterStepPatches(t *testing.T) {
	tell(t, controlPlane, map[string]story{"Patched": {
		reason: "An object that a later step has patched should still count as applied.",
		steps: []step{after(settle, func(c *cluster) {
			c.patch = func(o *object) { c.must(fieldpath.Pave(o.Object).SetValue("spec.template.spec.hostname", "patched")) }
			c.patch(c.deployment())
		}).expect(facts{"Ready": "true", "pod hostname": "patched"})},
	}})
}

func TestUnfetchedRequirements(t *testing.T) {
	c := production(t, oneAdmin)
	// Whether this is allowed depends on the policy, which has not been fetched.
	c.xr.Object["spec"].(map[string]any)["rbac"] = c.parse("extraRules: [{apiGroups: [''], resources: [services], verbs: [get]}]").Object
	req := c.request()
	rsp := run(t, req)

	if got := fatal(rsp); got != "" || len(rsp.GetRequirements().GetResources()) == 0 {
		t.Fatalf("it should ask before it refuses, got the result %q", got)
	}
	for key := range req.Observed.Resources {
		if rsp.Desired.Resources[key] == nil {
			t.Errorf("%s is withdrawn", key)
		}
	}
}

func TestRequirementsStayInBounds(t *testing.T) {
	c := newCluster(t, controlPlane, "coder", "envFrom: [{secretRef: {name: env, optional: true}}]")
	c.put(secret("env", "CODER_PG_CONNECTION_URL", ownURL))
	required := run(t, c.request()).GetRequirements().GetResources()
	c.pass()
	maps.Copy(required, c.rsp.GetRequirements().GetResources())
	allowed := map[string]bool{"Namespace/": true, "EnvironmentConfig/": true, "Service/default": true}
	alwaysInstalled := []string{"v1", "apps", "rbac.authorization.k8s.io", "apiextensions.crossplane.io"}
	for _, s := range required {
		if s.GetNamespace() != namespace && !allowed[s.GetKind()+"/"+s.GetNamespace()] {
			t.Errorf("it reads outside its namespace: %v", s)
		}
		// A requirement for a kind that the cluster lacks fails the pipeline.
		group, _, _ := strings.Cut(s.GetApiVersion(), "/")
		if !slices.Contains(alwaysInstalled, group) {
			t.Errorf("it needs a CRD that the spec doesn't use: %v", s)
		}
	}
}

func TestClaim(t *testing.T) {
	xr := newCluster(t, controlPlane, "coder", oneAdmin)
	xr.settle()
	claimed := newCluster(t, "X"+controlPlane, "coder-x7k2p", "{claimRef: {name: coder, namespace: "+namespace+"}, compositionRef: {name: c}, "+oneAdmin+"}")
	claimed.xr.SetNamespace("")
	claimed.settle()
	editClaim("{" + oneAdmin + "}")(claimed)
	claimed.settle()
	if diff := cmp.Diff(xr.rsp, claimed.rsp, protocmp.Transform(), protocmp.IgnoreFields(xr.rsp, "requirements")); diff != "" {
		t.Errorf("a claim should give what its XR gives: -XR, +claim:\n%s", diff)
	}
}

func TestMalformedRequests(t *testing.T) {
	const xr = "{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: a, namespace: b}"
	cases := map[string]struct{ xr, want string }{
		"Empty":       {"", "no composite"},
		"OtherGroup":  {"{apiVersion: example.com/v1, kind: CoderControlPlane}", "example.com/v1"},
		"OtherKind":   {"{apiVersion: coder.com/v1alpha1, kind: Other, metadata: {name: a, namespace: b}}", `"Other"`},
		"NoNamespace": {"{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: a}}", "namespace"},
		"NoClaim":     {"{apiVersion: coder.com/v1alpha1, kind: XCoderControlPlane, metadata: {name: a}}", "CoderControlPlaneClaim"},
		"SpecIsText":  {xr + ", spec: text}", "spec"},
		"BadStatus":   {xr + ", status: {readyReplicas: many}}", "readyReplicas"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			req := &fnv1.RunFunctionRequest{}
			if tc.xr != "" {
				c := &cluster{t: t}
				req.Observed = &fnv1.State{Composite: &fnv1.Resource{Resource: c.toStruct(c.parse(tc.xr))}}
			}
			if got := fatal(run(t, req)); !strings.Contains(got, tc.want) {
				t.Errorf("want a Fatal result with %q, got %q", tc.want, got)
			}
		})
	}
}
