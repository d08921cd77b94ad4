package main

import (
	"fmt"
	"testing"
)

const (
	fromGit   = "git: {url: 'https://git.test/team/a'}"
	rolledOut = fromGit + ", test: {}, rollout: {strategy: Stopped}"
)

func withTemplate(fields string) string {
	return "{" + oneAdmin + ", templates: [{name: t, " + fields + "}]}"
}

// informs is the status of a Ready Template with a condition that is false.
func informs(condition, reason string) string {
	return fmt.Sprintf("{conditions: [{type: %s, status: 'False', reason: %s, message: it is %[2]s}, %s}",
		condition, reason, readyCondition[len("conditions: ["):])
}

func TestTemplates(t *testing.T) {
	const (
		t1, t2 = "Template/coder.t", "Template/coder.u"
		retry  = "metadata.annotations[coder.m.crossplane.io/retry-test]"
		asks   = "activeVersion: v1, rehearsals: [{to: v1, reason: Passed, requiredParameters: [zone, size]}, " +
			"{to: v1, reason: Passed, requiredParameters: [size]}, {to: v2, reason: TestFailed, requiredParameters: [x]}]"
	)
	two := "{" + oneAdmin + ", templates: [{name: t, " + rolledOut + "}, {name: u, " + rolledOut + "}]}"
	quiet := facts{"Ready": "true", "Warnings": "False/NotApplicable"}
	tell(t, controlPlane, map[string]story{
		"FirstVersion": {
			reason: "Ready should wait for a first version's test and approval, which are no faults until the test fails.",
			spec:   withTemplate(rolledOut + ", promotion: Manual"),
			steps: []step{
				after(fault(t1, working("Testing"))).expect(facts{
					"Ready": "false", "Initialized": "False/Testing", "kstatus": "InProgress",
					t1 + " spec.forProvider.rollout.strategy": "Stopped",
				}),
				after(fault(t1, failing("AwaitingApproval"))).expect(facts{
					"Ready": "false", "Initialized says": "template/t: it is AwaitingApproval", "phases": "Pending",
				}),
				after(fault(t1, "{atProvider: {id: a, untested: true}, "+failing("TestFailed")[1:])).expect(facts{
					"Ready": "false", "Initialized": "False/TestFailed", "status.phase": "Degraded",
				}),
				after(heal(t1)).expect(facts{"Ready": "true", "kstatus": "Current"}),
			},
		},
		"OrganizationRef": {
			reason: "Templates of one name in two organizations should be two resources, each with its reference.",
			spec: "{" + oneAdmin + ", templates: [{name: t, " + fromGit + ", organizationSelector: {matchLabels: {a: b}}}, " +
				"{name: t, " + fromGit + ", organizationRef: {name: acme}}]}",
			steps: []step{after(heal(t1)).expect(facts{
				"Ready": "true", t1 + " spec.forProvider.organizationSelector.matchLabels.a": "b",
				"Template/coder.acme--t spec.forProvider.organizationRef.name": "acme",
			})},
		},
		"Edit": {
			reason: "An edit should be Ready once its test has an outcome.",
			spec:   withTemplate(rolledOut),
			steps: []step{
				after(settle, fault(t1, working("Testing")), edit(withTemplate(rolledOut+", promotion: Manual"))).
					expect(facts{"Ready": "false", "CoderSynced": "False/Testing", "kstatus": "InProgress"}),
				after(fault(t1, failing("AwaitingApproval"))).
					expect(facts{"Ready": "true", "CoderSynced": "False/AwaitingApproval", "kstatus": "Current"}),
				after(fault(t1, failing("DestroysData"))).expect(facts{
					"Ready": "true", "CoderSynced": "False/DestroysData", "phases": "Pending Ready Pending Ready",
				}),
			},
		},
		"AddedLater": {
			reason: "A new template that is refused should leave a Coder that serves Ready.",
			spec:   withTemplate(rolledOut),
			steps: []step{after(settle, fault(t2, failing("ImportFailed")), edit(two)).expect(facts{
				"Ready": "true", "Initialized": "True/Available", "CoderSynced": "False/ImportFailed",
			})},
		},
		"Push": {
			reason: "A commit should not make a control plane unready, since its spec is in force and people can use it.",
			spec:   withTemplate(rolledOut),
			steps: []step{
				after(settle, fault(t1, failing("Importing"))).expect(facts{"Ready": "true"}),
				after(fault(t1, failing("Testing"))).expect(facts{"Ready": "true", "CoderSynced": "False/Testing"}),
			},
		},
		"FaultsFirst": {
			reason: "A template on its way should not hide the fault of another.",
			spec:   two,
			steps: []step{
				after(fault(t1, working("Testing")), fault(t2, failing("ParameterRequired"))).
					expect(facts{"Initialized": "False/ParameterRequired", "status.phase": "Degraded"}),
				after(heal(t1), heal(t2), settle, fault(t1, failing("AwaitingApproval")), fault(t2, failing("TestFailed"))).
					expect(facts{"CoderSynced": "False/TestFailed"}),
			},
		},
		"Warnings": {
			reason: "What needs a person should show while it lasts, and leave Ready alone.",
			spec:   withTemplate(rolledOut),
			steps: []step{
				after(fault(t1, informs("SourceAvailable", "Down"))).expect(facts{
					"Ready": "true", "Warnings says": "The source of template/t can't be read: it is Down", "events": "1",
				}),
				after(fault(t1, informs("RolledOut", "Updating"))).expect(quiet),
				after(fault(t1, informs("RolledOut", "Testing"))).expect(quiet),
				after(fault(t1, informs("RolledOut", "WorkspacesInUse"))).expect(quiet),
				after(fault(t1, informs("RolledOut", "DestroysData"))).expect(facts{"Warnings says": "~it is DestroysData"}),
				after(fault(t1, informs("RolledOut", "Halted"))).expect(facts{"Ready": "true", "Warnings says": "~it is Halted"}),
				after(edit(withTemplate(fromGit))).expect(quiet),
				after(fault(t1, seen(asks+", workspaces: {outdated: 1}"))).expect(facts{
					"Warnings says": "~Version v1 of template/t asks whoever updates a workspace for size, zone:",
				}),
				after(fault(t1, seen(asks+", workspaces: {current: 1}"))).expect(quiet),
			},
		},
		"Released": {
			reason: "A template with none of the later fields should keep the hash that the release gave it.",
			steps: []step{after(func(c *cluster) { c.load("testdata/released/production.yaml") }).
				expect(facts{"Template/coder.t metadata.annotations[coder.com/spec-hash]": "cb3aabc3c8ca6f4cd7b3"})},
		},
		"Retry": {
			reason: "An annotation that the function desired would become Crossplane's, which could then remove it.",
			spec:   withTemplate(rolledOut),
			steps: []step{after(settle, set(t1, retry, "1"), pass, func(c *cluster) {
				desired := c.rsp.GetDesired().GetResources()["coder-init-template-t"].GetResource().AsMap()
				if got := lookup(&object{Object: desired}, retry); got != absent || !c.ready {
					c.t.Errorf("the annotation is desired as %s, and Ready is %t", got, c.ready)
				}
			})},
		},
		"Policy": {
			reason: "The policy should bind Git and registries, and no other source.",
			spec:   withTemplate("files: {a: a}"),
			steps: []step{
				after(policy("{templateSources: []}")).expect(facts{"Ready": "true"}),
				after(edit(withTemplate(fromGit))).
					expect(facts{"Fatal": "~PolicyViolation: spec.templates[0].git.url: the rule templateSources"}),
				after(policy("{templateSources: ['https://git.test/team', 'oci://r.test/team']}")).expect(facts{"Ready": "true"}),
				after(edit(withTemplate("oci: {image: 'r.test/team/a:v1'}"))).expect(facts{"Ready": "true"}),
				after(edit(withTemplate("oci: {image: 'r.test/b:v1'}"))).expect(facts{"Fatal": "~spec.templates[0].oci.image"}),
			},
		},
	})
}
