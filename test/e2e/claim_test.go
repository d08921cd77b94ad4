//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// forbidDeployments takes the name of a namespace.
const forbidDeployments = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations: [{expression: "false", reason: Forbidden, message: Not today}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`

func TestClaim(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	const manifest = `
apiVersion: coder.com/v1alpha1
kind: CoderControlPlaneClaim
metadata: {name: team}
spec: {}`
	claim := ns.apply(manifest)

	step(t, "It says what it waits for, then goes Ready", func() {
		claim.waitCondition("DatabaseReady=False")
		checkWatch(claim, "DatabaseReady: done", "codercontrolplaneclaim/team: Ready")
		claim.waitReady()
		waitStatus(claim, "CoderControlPlaneClaim/team Ready", "Cluster/team-db Ready", "Deployment/team Ready")
		for _, c := range []string{"SpecValid=True", "DatabaseReady=True", "WorkloadReady=True"} {
			claim.waitCondition(c)
		}
		claim.waitField("status.phase", "Ready")
		claim.waitField("status.readyReplicas", "1")
		claim.waitField("status.url", fmt.Sprintf("http://team.%s.svc.cluster.local", ns.name))
		checkCleanStart(ns)
	})

	step(t, "A first user can set it up", func() { checkSetUp(ns, "team") })

	step(t, "A failure and its cure reach the claim", func() {
		claim.patch(`{metadata: {annotations: {coder.com/confirm-upgrade: %q}}, spec: {image: %[1]q}}`, missingImage)
		claim.waitCondition("WorkloadReady=False/PreflightFailed")
		claim.waitCondition("Ready=False")
		waitStatus(claim, "CoderControlPlaneClaim/team Degraded", "Deployment/team Ready", "Rehearsal serves nobody", "Last error:")
		claim.patch(`spec: {image: null}`)
		claim.waitCondition("WorkloadReady=True")
		claim.waitReady()
	})

	step(t, "It is not left Ready when an admission policy forbids its Deployment", func() {
		binding := ns.apply(forbidDeployments, ns.name)
		deployment := ns.object(kindDeployment, "team")
		eventually(t, "the policy is in force", func() error {
			err := kube.Patch(ctx, deployment.empty(), deployment.mergePatch("metadata: {labels: {a: b}}", nil), client.DryRunAll)
			return expect(apierrors.IsForbidden(err), "a change gets: %v", err)
		})
		deployment.delete()
		claim.waitField("status.phase", "Degraded")
		claim.waitCondition("Ready=False")
		why := claim.field("status.applyError")
		must(t, expect(strings.Contains(why, `Deployment "team"`) && strings.Contains(why, "Not today"), "its applyError is %s", why))
		binding.delete()
		claim.waitReady()
	})

	step(t, "A new claim of that name gets the data back", func() {
		claim.delete()
		claim.waitGone()
		ns.object(kindDeployment, "team").waitGone()
		ns.apply(manifest).waitReady()
		ns.coder("team").signIn(firstUser)
	})
}
