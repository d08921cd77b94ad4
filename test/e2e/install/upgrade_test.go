//go:build e2e

package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	kubectl    = "kubectl -n upgrade "
	composites = "codercontrolplane/coder codercontrolplaneclaim/claimed coderworkspaceaccess/coder"
	readySince = kubectl + `get codercontrolplanes,xcodercontrolplanes -o jsonpath='{..conditions[?(@.type=="Ready")].lastTransitionTime}'`
	podless    = "workspaceproxy/edge coderprovisioner/builds"
	managed    = "operatoraccesses,users.coder.m.crossplane.io,templates"
)

func TestUpgradeFromRelease(t *testing.T) {
	useRegistryPath(t)
	commits := strings.Fields(os.Getenv("RELEASE_COMMITS"))
	if len(commits) == 0 {
		t.Fatal("RELEASE_COMMITS names no release")
	}
	for i, commit := range commits {
		// Crossplane and the kubelet remember a package by its tag, so no two rounds share one.
		from, to := fmt.Sprintf("v0.%d.0", i+2), fmt.Sprintf("v0.%d.1", i+2)
		passed := t.Run(commit[:7], func(t *testing.T) { upgradeFrom(t, commit, from, to) })
		if !passed {
			return // What it has left installed would mislead the next round.
		}
	}
}

// upgradeFrom installs a commit as one version, and then the checkout as another.
func upgradeFrom(t *testing.T, commit, from, to string) {
	t.Setenv("RELEASE_DIR", filepath.Join(os.Getenv("NODE_DIR"), "releases", commit))
	await := func(what, state string) {
		t.Helper()
		run(t, kubectl+"wait --timeout 8m "+what+" --for "+state)
	}

	t.Log("--- The release runs Coder")
	run(t, `make -C "${RELEASE_DIR:?}" install OUTPUT=_output CROSSPLANE_CLI="$CROSSPLANE_CLI" VERSION=`+from)
	run(t, `kubectl apply -f test/e2e/install/testdata/running.yaml`)
	await(composites, "condition=Ready")
	await(podless, "condition=ObjectsApplied")
	before := snapshot(t)

	t.Log("--- An upgrade moves all three packages")
	changedAt := run(t, readySince)
	run(t, `make install VERSION=`+to)
	prints(t, packages, at(to))
	eventually(t, `kubectl -n crossplane-system get pods -o jsonpath='{..containers[*].image}' |
		grep -o 'coderplane-[a-z]*:[^ ]*' | sort`, "coderplane-function:"+to+"\ncoderplane-provider:"+to)

	await("deployment/coder deployment/claimed", `'jsonpath={.metadata.annotations.coder\.com/revision}'`)

	t.Log("--- The new provider and the new function go over everything")
	await(composites, "condition=Ready")
	if now := run(t, readySince); now != changedAt {
		t.Errorf("Ready last changed at %s, and before the upgrade at %s", now, changedAt)
	}
	run(t, kubectl+"annotate --all "+managed+" crossplane.io/paused=true")
	await("--all "+managed, "condition=Synced=False")
	run(t, kubectl+"annotate --all "+managed+" crossplane.io/paused-")
	await("--all "+managed, "condition=Synced")
	run(t, kubectl+`patch codercontrolplane/coder codercontrolplaneclaim/claimed --type merge \
		-p '{"spec": {"service": {"labels": {"upgraded": "yes"}}}}'`)
	await("service/coder service/claimed", "jsonpath={.metadata.labels.upgraded}=yes")
	run(t, kubectl+"patch "+podless+` --type merge -p '{"spec": {"serviceAccount": {"labels": {"upgraded": "yes"}}}}'`)
	await("serviceaccount/wsproxy-edge serviceaccount/provisioner-builds", "jsonpath={.metadata.labels.upgraded}=yes")
	run(t, kubectl+`patch coderworkspaceaccess/coder --type merge -p '{"spec": {"serviceAccountName": "upgraded"}}'`)
	await("coderworkspaceaccess/coder", "jsonpath={.status.serviceAccount}=elsewhere/upgraded")
	await("--all "+managed, "condition=Ready")
	await(composites, "condition=Ready")

	t.Log("--- No pod has restarted, and nothing was made again")
	if diff := cmp.Diff(before, snapshot(t)); diff != "" {
		t.Fatalf("-before, +after:\n%s", diff)
	}

	run(t, `kubectl delete namespace upgrade --wait=false`)
	eventually(t, `kubectl get -A -o name composite,claim,managed,providerconfigs.coder.m.crossplane.io`, "")
	uninstall(t)
}

// snapshot returns a line for each thing that an upgrade must leave as it is. A path that leads nowhere is an error.
func snapshot(t *testing.T) []string {
	t.Helper()
	list := func(what, fields string) string {
		return fmt.Sprintf(`%s get %s --allow-missing-template-keys=false \
			-o jsonpath='{range .items[*]}{.kind}/{.metadata.name} {.metadata.uid} %s{"\n"}{end}'`, kubectl, what, fields)
	}
	var lines []string
	for _, script := range []string{
		// A database's first job may not have been collected yet.
		list("pods -l '!job-name'", "{.status.containerStatuses[*].restartCount}"),
		list("deployments", ""),
		// A Deployment with no pod may get a new template.
		list("replicasets -l app.kubernetes.io/name=coder-control-plane", "{.spec.replicas}"),
		list("clusters.postgresql.cnpg.io,services,serviceaccounts,roles,rolebindings,persistentvolumeclaims", ""),
		list("operatoraccesses", "{.status.atProvider.tokenExpiresAt}"),
		list("users.coder.m.crossplane.io", "{.status.atProvider.id}"),
		list("templates", "{.status.atProvider.id} {.status.atProvider.activeVersionID}"),
		// The reports of pods come with the upgrade.
		list("secrets --field-selector 'type!=coder.com/pod-report'", "{.data}") +
			` | while read -r name rest; do echo "$name $(sha256sum <<<"$rest")"; done`,
	} {
		out := run(t, script)
		if out == "" {
			t.Fatal("it lists nothing")
		}
		t.Log(out)
		lines = append(lines, strings.Split(out, "\n")...)
	}
	return lines
}
