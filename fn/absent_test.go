package main

import (
	"strings"
	"sync"
	"testing"
)

// absent is the answer for what isn't there. Since a misspelt question gets it too, a story may expect it only
// for a question that one of the witnesses answers.
const absent = "<absent>"

// witnesses are composites that between them have all that stories expect to be absent.
var witnesses = []struct {
	kind, spec string
	do         []action
}{
	{controlPlane, "{replicas: 2, tls: {issuerRef: {name: ca}}, expose: {ingress: {host: a.example.com}}, " +
		oneAdmin + ", " + backups + "}", nil},
	{controlPlane, "{extraArgs: [--disable-password-auth], bootstrap: {}}", []action{fault(operator, stalled)}},
	{controlPlane, "{bootstrap: {}, database: {resources: {limits: {cpu: 1}}, backup: {objectStore: {destinationPath: 's3://b'}}}}", nil},
	{controlPlane, "database: {backup: {objectStore: {destinationPath: 's3://b', region: a, endpointCASecretRef: {name: a}}}}", nil},
	{controlPlane, oneAdmin, nil},
	{controlPlane, "database: {parameters: {work_mem: 8MB}}", []action{
		settle, fault(trial, stalled), edit(backups),
	}},
	{controlPlane, "{" + ingress + ", oidc: {issuerURL: 'https://gitlab.com', clientID: c}}", nil},
	{controlPlane, "{networkPolicy: {enabled: true}, " + verifies + "}", []action{settle, fault(verifier, stalled), backup("b", "2026-01-01", "completed")}},
	{controlPlane, "database: {instances: 3, synchronous: {}, metrics: {enabled: true}}", nil},
	{controlPlane, "", []action{settle, tries(exits("no")), upgrade("networkPolicy: {enabled: true}")}},
	{controlPlane, "", []action{settle, edit(verbose), settle}},
	{controlPlane, "database: {recovery: {backupRef: {name: b}}}", []action{backup("b", "2026-01-01", "completed")}},
	{controlPlane, "", []action{anyUpgrade, settle, edit("image: 'coder:v9.0.0'"), settle, edit("suspended: true")}},
	{controlPlane, beforeUpgrade, []action{upgraded, goBack}},
	{"WorkspaceProxy", proxyBootstrap, []action{put(secret("owner", "token", canary))}},
	{"CoderProvisioner", "controlPlaneRef: {name: main}", []action{server(controlPlane, "coder:v2.30.0")}},
	{"CoderWorkspaceAccess", "controlPlaneRef: {name: main, namespace: platform}", nil},
}

var settled struct {
	sync.Once
	witnesses []*cluster
}

// unfalsifiable says why an expectation would hold even if its question were misspelt, or "".
func unfalsifiable(t *testing.T, question, answer string) string {
	if strings.TrimPrefix(answer, "~") == "" {
		return "its answer is empty: expect absent"
	}
	// A misspelt kind counts 0 too. Other numbers, such as that of the rollouts, have no name to misspell.
	expectsNothing := answer == absent || (answer == "0" && strings.HasPrefix(question, "count "))
	if !expectsNothing {
		return ""
	}

	for _, witness := range settledWitnesses(t) {
		got := witness.ask(question)
		if got != absent && got != noObject && got != answer {
			return ""
		}
	}
	return "no witness has it: correct its spelling, or add a witness"
}

// settledWitnesses returns a cluster at rest for each witness. All tests share them, and only ask them questions.
func settledWitnesses(t *testing.T) []*cluster {
	settled.Do(func() {
		for _, witness := range witnesses {
			c := newCluster(t, witness.kind, "coder", witness.spec)
			for _, do := range witness.do {
				do(c)
			}
			c.settle()
			settled.witnesses = append(settled.witnesses, c)
		}
	})
	return settled.witnesses
}

func TestUnfalsifiable(t *testing.T) {
	for _, tc := range []struct{ misspelt, correct, answer string }{
		{"Ingres/coder", "Ingress/coder", absent},
		{"Ingress/codr", "Ingress/coder", absent},
		{"Service/coder spec.port[1]", "Service/coder spec.ports[1]", absent},
		{"Service/codr spec.ports[1]", "Service/coder spec.ports[1]", absent},
		{"env CODER_ACESS_URL", "env CODER_ACCESS_URL", absent},
		{"pod containers[0].runAsUser", "pod containers[0].securityContext.runAsUser", absent},
		{"status.lastBackup", "status.database.lastBackup", absent},
		{"Warning", "Warnings", absent},
		{"count Backups", "count Backup", "0"},
	} {
		if why := unfalsifiable(t, tc.correct, tc.answer); why != "" {
			t.Errorf("%q is refused: %s", tc.correct, why)
		}
		if unfalsifiable(t, tc.misspelt, tc.answer) == "" {
			t.Errorf("%q may be expected to be %s", tc.misspelt, tc.answer)
		}
	}
	for _, empty := range []string{"", "~"} {
		if unfalsifiable(t, "Ingress/coder", empty) == "" {
			t.Errorf("%q may be expected", empty)
		}
	}
}
