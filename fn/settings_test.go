package main

import "testing"

func TestCoderSettings(t *testing.T) {
	const (
		badValue   = "extraEnv: [{name: CODER_UPDATE_CHECK, value: nope}]"
		fromSecret = "envFrom: [{secretRef: {name: s}}]"
		fromKey    = "extraEnv: [{name: CODER_UPDATE_CHECK, valueFrom: {secretKeyRef: {name: s, key: CODER_UPDATE_CHECK}}}]"
		noWarning  = "False/NotApplicable"
		noBoolean  = "the value of CODER_UPDATE_CHECK is not a boolean, so Coder v2.34.18 would not start: write true or false"
	)
	// This is what an earlier release, which checked nothing, would have left.
	runsBadValue := set("Deployment/coder", "spec.template.spec.containers[0].env[0]", map[string]any{"name": "CODER_UPDATE_CHECK", "value": "nope"})

	tell(t, controlPlane, map[string]story{
		"UnknownName": {
			reason: "A misspelt variable should get a warning, and hold nothing back.",
			spec:   "extraEnv: [{name: CODER_OIDC_ROLE_FIELD, value: teams}]",
			steps: []step{
				after().expect(facts{"Ready": "true", "Warnings says": "~write CODER_OIDC_USER_ROLE_FIELD"}),
				after(edit("extraEnv: [{name: CODER_OIDC_USER_ROLE_FIELD, value: teams}]")).expect(facts{"Warnings": noWarning}),
			},
		},
		"BadEdit": {
			reason: "What Coder would exit over should be refused before it reaches a pod.",
			steps: []step{
				after(settle, edit(badValue)).expect(facts{"Fatal": "~spec.extraEnv[0].value: " + noBoolean, "rollouts": "1"}),
				after(edit("extraArgs: [--verbos]")).expect(facts{"Fatal": "~spec.extraArgs[0]: --verbos is no setting", "rollouts": "1"}),
				after(put(secret("s", "UPDATE_CHECK", "hunter2")), edit("envFrom: [{prefix: CODER_, secretRef: {name: s}}]")).
					expect(facts{"Fatal": "InvalidSpec: spec.envFrom[0]: " + noBoolean, "rollouts": "1"}),
				after(edit("")).expect(facts{"Ready": "true", "rollouts": "1"}),
			},
		},
		"RunsAlready": {
			reason: "A value that the pods have already should stop no edit. Another bad one should.",
			steps: []step{
				after(settle, runsBadValue, edit("{podLabels: {a: b}, "+badValue+"}")).expect(facts{"Ready": "true", "Warnings says": "~" + noBoolean}),
				after(edit("{podLabels: {a: c}, " + badValue + "}")).expect(facts{"Ready": "true", "Deployment/coder spec.template.metadata.labels.a": "c"}),
				after(edit("extraEnv: [{name: CODER_UPDATE_CHECK, value: never}]")).expect(facts{"Fatal": "~" + noBoolean}),
			},
		},
		"SecretComesLater": {
			reason: "A spec that was accepted should not turn Fatal over a Secret. The pods should wait for its correction.",
			steps: []step{
				after(settle, edit(fromKey), settle, put(secret("s", "CODER_UPDATE_CHECK", "hunter2"))).expect(facts{
					"WorkloadReady": "False/InvalidSpec", "WorkloadReady says": "The pods stay as they are. spec.extraEnv[0].valueFrom: " + noBoolean + ".", "rollouts": "1",
				}),
				after(put(secret("s", "CODER_UPDATE_CHECK", "f"))).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(put(secret("s", "CODER_UPDATE_CHECK", "hunter2"))).expect(facts{"Warnings says": "spec.extraEnv[0].valueFrom: " + noBoolean + "."}),
			},
		},
		"WhatReachesCoder": {
			reason: "Only a value that is known and that reaches Coder should be judged, and a helper may have any name.",
			steps: []step{after(put(secret("s", "CODER_UPDATE_CHECK", "hunter2")), edit("{"+fromSecret+`, extraEnv: [
				{name: CODER_UPDATE_CHECK, value: nope}, {name: CODER_UPDATE_CHECK, value: "false"},
				{name: CODER_MY_LIMIT, value: "5"}, {name: CODER_API_RATE_LIMIT, value: $(CODER_MY_LIMIT)},
				{name: CODER_PROVISIONER_DAEMONS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}`)).
				expect(facts{"Ready": "true", "Warnings": absent})},
		},
		"AfterOurProviders": {
			reason: "The user's providers should be numbered on from those of externalAuth.",
			steps: []step{
				after(edit("extraEnv: [{name: CODER_EXTERNAL_AUTH_1_ID, value: b}]")).expect(facts{"Fatal": "~there is no provider 0"}),
				after(put(secret("s", "a", "a")), edit(`{extraEnv: [{name: CODER_EXTERNAL_AUTH_1_ID, value: b}],
					externalAuth: [{id: a, type: github, clientID: a, clientSecretRef: {name: s, key: a}}]}`)).expect(facts{"Ready": "true", "Warnings": absent}),
			},
		},
		"Upgrade": {
			reason: "A value that only the new version rejects should stop the upgrade.",
			spec:   "{image: 'coder:v2.30.0', extraEnv: [{name: CODER_API_RATE_LIMIT}]}",
			steps: []step{
				after().expect(facts{"Ready": "true"}),
				after(set("xr", "spec.image", "coder:v2.35.2")).expect(facts{"Fatal": "~CODER_API_RATE_LIMIT is empty", "rollouts": "1"}),
			},
		},
	})

	for kind, spec := range map[string]string{"WorkspaceProxy": directToken, "CoderProvisioner": "coderURL: 'https://a'"} {
		tell(t, kind, map[string]story{kind: {
			reason: "Each kind should be judged by the options of its own command.",
			spec:   "{" + spec + ", extraEnv: [{name: CODER_OIDC_CLIENT_ID, value: a}]}",
			steps: []step{
				after().expect(facts{"Warnings says": "~is a setting of the server"}),
				after(set("xr", "spec.extraArgs", []any{"--oidc-client-id=a"})).expect(facts{"Fatal": "~is a setting of the server"}),
			},
		}})
	}
}
