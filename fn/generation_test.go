package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// editClaim replaces the spec of the composite's claim.
func editClaim(spec string) action {
	return func(c *cluster) {
		c.put(fmt.Sprintf("{apiVersion: coder.com/v1alpha1, kind: %sClaim, metadata: {name: coder}, spec: %s}", c.xr.GetKind()[1:], spec))
	}
}

// syncClaim copies it to the composite, whose generation also counts Crossplane's own writes.
func syncClaim(c *cluster) {
	spec := field(c.claim(), "spec")
	for range 3 {
		edit(spec)(c)
	}
	claimed(c)
}

// claimed makes the composite that of a claim named "coder".
var claimed = set("xr", "spec.claimRef", map[string]any{"name": "coder", "namespace": namespace})

func TestKstatus(t *testing.T) {
	const access = "CoderWorkspaceAccess"
	for kind, spec := range map[string]string{
		controlPlane:       "{" + oneAdmin + "}",
		"WorkspaceProxy":   "{" + proxyBootstrap + "}",
		"CoderProvisioner": "{controlPlaneRef: {name: main}}",
		access:             "{controlPlaneRef: {name: main, namespace: platform}}",
	} {
		// with returns the spec with one more field.
		with := func(field string) string { return "{" + field + ", " + spec[1:] }
		// hold keeps the edit from taking effect, until release.
		edited := with("podLabels: {a: b}")
		hold, release := fault("Deployment", stalled), heal("Deployment")
		if kind == access {
			edited = with("enableDeployments: false")
			hold = refuse("Role/coder-access-workspace-perms")
			release = func(c *cluster) { clear(c.refused) }
		}
		stories := func(apply func(spec string) []action) map[string]story {
			return map[string]story{kind: {
				reason: "It should be Current for the spec that is in force, and for no other.",
				steps: []step{
					after(append(apply(spec), server(controlPlane, "coder:v2.30.0"))...).expect(facts{"kstatus": "Current"}),
					after(append(apply(edited), hold)...).expect(facts{"kstatus": "InProgress"}),
					after(release).expect(facts{"kstatus": "Current"}),
					after(apply(with("adoptExisting: maybe"))...).expect(facts{"kstatus": "InProgress", "Fatal": "~adoptExisting"}),
					after(apply(edited)...).expect(facts{"kstatus": "Current"}),
				},
			}}
		}
		tell(t, kind, stories(func(spec string) []action { return []action{edit(spec)} }))
		if kind != access {
			tell(t, "X"+kind, stories(func(spec string) []action { return []action{claimed, editClaim(spec), syncClaim} }))
		}
	}
}

func TestClaimAheadOfItsComposite(t *testing.T) {
	tell(t, "X"+controlPlane, map[string]story{"Edit": {
		reason: "The status should have the claim's generation, once the composite has that spec.",
		steps: []step{
			after(claimed, editClaim("{}"), syncClaim).expect(facts{"status.observedGeneration": "1"}),
			after(editClaim("{extraArgs: [--verbose]}")).expect(facts{"status.observedGeneration": "1", "kstatus": "InProgress"}),
			after(syncClaim).expect(facts{"status.observedGeneration": "2", "kstatus": "Current"}),
		},
	}})
}

// Crossplane writes the status first, and then Ready.
func TestGenerationFollowsReady(t *testing.T) {
	c := newCluster(t, controlPlane, "coder", "")
	c.settle()
	edit("extraArgs: [--verbose]")(c)
	var got []string
	for range 2 {
		c.pass()
		got = append(got, c.ask("status.observedGeneration")+" "+c.ask("Ready"))
	}
	if diff := cmp.Diff("1 false, 2 false", strings.Join(got, ", ")); diff != "" {
		t.Errorf("The new generation should never stand beside the old Ready: -want, +got:\n%s", diff)
	}
}

// While an object is forbidden it never comes to rest, so these are no stories.
func TestForbidden(t *testing.T) {
	for name, cause := range map[string]action{"Edit": edit("replicas: 2"), "Repair": remove("Deployment/coder")} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, controlPlane, "coder", "")
			for _, do := range []action{settle, forbid("Deployment/coder"), cause, pass} {
				do(c)
			}
			want := facts{"Ready": "false", "status.phase": "Degraded", "kstatus": "InProgress", "deleted": "nothing"}
			for i := range 4 {
				c.pass()
				diff := cmp.Diff(want, c.answers(want))
				if diff != "" || !strings.Contains(c.ask("status.applyError"), "it is forbidden") {
					t.Fatalf("pass %d: the error is %q: -want, +got:\n%s", i, c.ask("status.applyError"), diff)
				}
			}
			forbid("")(c)
			c.settle()
			if !c.ready || c.ask("status.applyError") != absent {
				t.Errorf("it hasn't recovered: %s", field(c.xr, "status"))
			}
		})
	}
}
