package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

var release = flag.Bool("release", false, "add the missing files in testdata/released; those that exist are never rewritten")

// A snapshot is a composite at rest, as a release of the function left it.
type snapshot struct {
	Composite map[string]any            `json:"composite"`
	Composed  map[string]string         `json:"composed"`
	Objects   map[string]map[string]any `json:"objects"`
}

// TestReleased runs today's function on what earlier releases composed. It may add objects, but it
// must not delete, rename or restart one: that holds keys, names, selectors and the pod template.
func TestReleased(t *testing.T) {
	cases := map[string]struct {
		kind, name, spec string
		given            []action
	}{
		"quickstart": {kind: controlPlane, name: "coder"},
		"odd-name":   {kind: controlPlane, name: "1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added", spec: "{metrics: {enabled: true}, " + oneAdmin + "}"},
		"external":   {kind: controlPlane, name: "coder", spec: "{expose: {gateway: {host: a.example.com, parentRefs: [{name: g}]}}, " + external + "}", given: []action{ownDatabase}},
		"production": {kind: controlPlane, name: "coder", spec: `{replicas: 2, licenseSecretRef: {name: l}, metrics: {enabled: true, serviceMonitor: {}}, tls: {issuerRef: {name: ca}},
			expose: {ingress: {host: a.example.com, tls: {issuerRef: {name: ca}}}}, ` + oneAdmin + ", " + template + ", " + backups + "}"},
		"no-passwords": {kind: controlPlane, name: "coder", spec: "{extraArgs: [--disable-password-auth], extraEnv: [{name: A, value: a}, {name: A, value: '$(A)b'}], " + oneAdmin + "}"},
		"published":    {kind: controlPlane, name: "coder", spec: "{service: {type: NodePort}, expose: {ingress: {host: a.example.com}}}"},
		"odd-password": {kind: controlPlane, name: "coder", spec: external, given: []action{oddPassword("so?what", "db")}},
		"proxy":        {kind: "WorkspaceProxy", name: "coder", spec: proxyBootstrap},
		"provisioner":  {kind: "CoderProvisioner", name: "coder", spec: "{controlPlaneRef: {name: main}, tags: {a: b}}", given: []action{server(controlPlane, "coder:v2.30.0")}},
		"access":       {kind: "CoderWorkspaceAccess", name: "coder", spec: "controlPlaneRef: {name: main, namespace: platform}"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", "released", name+".yaml")
			if _, err := os.Stat(path); err != nil && *release {
				c := newCluster(t, tc.kind, tc.name, tc.spec)
				for _, do := range append(tc.given, settle) {
					do(c)
				}
				c.save(path)
			}

			c := newCluster(t, tc.kind, tc.name, "")
			c.load(path)
			before := c.identities()
			c.runControllers()
			// The provider is being replaced too, so it takes a while to answer.
			for range 3 {
				c.pass()
				if !c.ready {
					t.Errorf("it isn't Ready until the provider has answered: %s", c.ask("CoderSynced"))
				}
			}
			c.settle()
			after := c.identities()
			for key, want := range before {
				if diff := cmp.Diff(want, after[key]); diff != "" {
					t.Errorf("%s: -released, +now:\n%s", key, diff)
				}
			}
			if !c.ready {
				t.Errorf("it is no longer Ready: %s", fatal(c.rsp))
			}
		})
	}
}

// identities returns, by key, what an upgrade of coderplane must leave alone.
func (c *cluster) identities() map[string][]string {
	all := map[string][]string{}
	for key, name := range c.composed {
		o := c.objects[name]
		// These two change nothing in Coder.
		parameters, _, _ := unstructured.NestedMap(o.Object, "spec", "forProvider")
		delete(parameters, "adoptExisting")
		delete(parameters, "secretOwner")
		all[key] = []string{name, field(o, "spec.selector"), field(o, "spec.template"), toJSON(parameters), field(o, "roleRef")}
	}
	return all
}

func (c *cluster) save(path string) {
	s := snapshot{Composite: c.xr.Object, Composed: c.composed, Objects: map[string]map[string]any{}}
	for name, o := range c.objects {
		s.Objects[name] = o.Object
	}
	data, err := yaml.Marshal(s)
	c.must(err)
	c.must(os.WriteFile(path, data, 0o644))
}

// load puts a snapshot into the cluster.
func (c *cluster) load(path string) {
	data, err := os.ReadFile(path)
	c.must(err)
	var s snapshot
	c.must(runtime.DefaultUnstructuredConverter.FromUnstructured(c.parse(string(data)).Object, &s))
	c.xr = &object{Object: s.Composite}
	c.composed = s.Composed
	for name, fields := range s.Objects {
		c.objects[name] = &object{Object: fields}
	}
	// Crossplane finds an object's key in an annotation, which not every snapshot has.
	for key, name := range s.Composed {
		xcrd.SetCompositionResourceName(c.objects[name], key)
	}
}

// oddPassword stores the URL of an external database, with a password that isn't escaped.
func oddPassword(password, host string) action {
	return put(secret("db", "uri", "postgres://coder:"+password+"@"+host+".example.com/coder"))
}

func TestReleasedDatabaseID(t *testing.T) {
	const record, aliasPath = "ConfigMap/coder-db-record", "metadata.annotations[coder.com/database-alias]"
	var alias string
	released := func(c *cluster) { c.load("testdata/released/odd-password.yaml") }
	tell(t, controlPlane, map[string]story{"OddPassword": {
		reason: "An ID that was made of a password should stay, and from now on follow the server alone.",
		steps: []step{
			after(released).expect(facts{"Ready": "true", "rollouts": "0"}),
			after(func(c *cluster) { alias = c.ask(record + " " + aliasPath) }, oddPassword("so?what", "other")).
				expect(facts{"DatabaseReady": "False/DatabaseChanged", "rollouts": "0"}),
			after(oddPassword("first/half", "db")).expect(facts{"Ready": "true", "rollouts": "1"}),
			after(oddPassword("so?what", "other"), set("xr", "spec.image", "ghcr.io/coder/coder:v2.30.0"), settle, confirm).expect(facts{"Ready": "true", "rollouts": "2"}),
			// The alias is back, as if another field manager had kept it.
			after(func(c *cluster) { set(record, aliasPath, alias)(c) }, oddPassword("first/half", "db")).
				expect(facts{"DatabaseReady": "False/DatabaseChanged", "rollouts": "2"}),
		},
	}})
}

func TestCorrectionsWait(t *testing.T) {
	const relay = "env CODER_DERP_SERVER_ENABLE"
	tell(t, "WorkspaceProxy", map[string]story{"NeverStarted": {
		reason: "An earlier default image should stay, though no pod has run it.",
		steps: []step{after(func(c *cluster) { c.load("testdata/released/proxy.yaml") }, fault("Deployment", stalled), set("xr", "status.image", ""),
			set("Deployment/wsproxy-coder", "metadata.annotations[coder.com/last-image]", ""), set("Deployment/wsproxy-coder", "status.readyReplicas", 0)).
			expect(facts{"rollouts": "0"})},
	}, "Relay": {
		reason: "A correction should restart nothing by itself, and come with the next edit of the pods.",
		steps: []step{
			after(func(c *cluster) { c.load("testdata/released/proxy.yaml") }).expect(facts{"rollouts": "0", relay: absent, "Warnings says": "~CODER_DERP_SERVER_ENABLE"}),
			after(set("xr", "spec.podAnnotations.a", "b")).expect(facts{"rollouts": "1", relay: "false"}),
		},
	}})
}
