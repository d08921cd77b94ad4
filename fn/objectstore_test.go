package main

import "testing"

func TestObjectStores(t *testing.T) {
	const (
		endpoint  = "endpointURL: 'https://s3.example.com'"
		private   = endpoint + ", endpointCASecretRef: {name: authority}"
		variables = "ObjectStore/coder-db spec.instanceSidecarConfiguration.env"
		authority = "ObjectStore/coder-db spec.configuration.endpointCA"
		mounted   = `{"key":"ca.crt","name":"authority"}`
		required  = `[{"name":"AWS_REQUEST_CHECKSUM_CALCULATION","value":"when_required"},` +
			`{"name":"AWS_RESPONSE_CHECKSUM_VALIDATION","value":"when_required"}]`
		suspend = "schedule spec.suspend"
	)
	store := func(fields string) string { return "objectStore: {destinationPath: 's3://b/p', " + fields + "}" }
	backsUp := func(fields string) string { return "database: {backup: {" + store(fields) + "}}" }
	restores := func(from, to string) string {
		return "{image: 'coder:v2.34.1', database: {recovery: {" + store("serverName: s, "+from) + "}, backup: {" + store(to) + "}}}"
	}
	instance := func(sidecarEnv, more string) action {
		return put("{apiVersion: v1, kind: Pod, metadata: {name: coder-db-1, labels: {cnpg.io/cluster: coder-db, cnpg.io/podRole: instance}}, " +
			"spec: {initContainers: [{name: plugin-barman-cloud, env: [" + sidecarEnv + "]}], " + more + "}}")
	}
	region := func(name string) string { return "{name: AWS_DEFAULT_REGION, value: " + name + "}" }
	certificate := put(secret("authority", "ca.crt", "a certificate"))
	refused := func(spec, field string) story {
		return story{reason: "What can't work should be refused.", spec: spec, steps: []step{after().expect(facts{"Fatal": "~" + field + ": "})}}
	}

	tell(t, controlPlane, map[string]story{
		"Checksums": {
			reason: "A store that isn't Amazon's should get no checksum that it may refuse, unless the spec asks for them.",
			spec:   backsUp(""),
			steps: []step{
				after().expect(facts{variables: absent}),
				after(edit(backsUp(endpoint))).expect(facts{variables: required}),
				after(edit(backsUp(endpoint + ", checksums: WhenSupported"))).expect(facts{variables: "~when_supported"}),
				after(edit(backsUp(endpoint))).expect(facts{variables: required}),
			},
		},
		"EndpointInUse": {
			reason: "The default should not restart a database that archives without it.",
			spec:   backsUp(endpoint),
			steps: []step{
				after(settle, set("ObjectStore/coder-db", "spec.instanceSidecarConfiguration", map[string]any{})).expect(facts{variables: absent}),
				after(edit(backsUp(endpoint + ", checksums: WhenRequired"))).expect(facts{variables: required}),
			},
		},
		"Region": {
			reason: "An edit should wake CloudNativePG, and its first backup should wait until the instances have restarted.",
			spec:   backsUp("region: a"),
			steps: []step{
				after(instance(region("a"), "")).expect(facts{variables: `[{"name":"AWS_DEFAULT_REGION","value":"a"}]`, suspend: "false"}),
				after(edit(backsUp("region: b"))).expect(facts{suspend: "true", "Cluster/coder-db metadata.annotations[coder.com/store-edits]": "1"}),
				after(instance(region("b"), "")).expect(facts{suspend: "false"}),
			},
		},
		"OutrankedVariable": {
			reason: "Backups should not wait for a restart that an adopted Cluster's own variable rules out.",
			spec:   backsUp("region: a"),
			steps: []step{
				after(instance(region("b"), "containers: [{name: postgres, env: ["+region("b")+"]}]")).expect(facts{suspend: "false"}),
			},
		},
		"Authority": {
			reason: "A running database should not be restarted for a Secret that is missing.",
			spec:   backsUp(""),
			steps: []step{
				after(instance("", ""), settle, edit(backsUp("endpointCASecretRef: {name: authority}"))).
					expect(facts{authority: absent, "BackupReady says": `~Secret "authority" with key "ca.crt"`, "Ready": "true"}),
				after(certificate).expect(facts{authority: mounted, suspend: "true"}),
				after(instance("", "volumes: [{name: v, projected: {sources: [{secret: {name: authority}}]}}]")).
					expect(facts{"BackupReady": "True/Available"}),
				after(remove("Secret/authority")).expect(facts{authority: mounted, "BackupReady": "False/SourceMissing"}),
			},
		},
		"AuthorityOfATrial": {
			reason: "A store that is to be tried should wait for its authority too, and say so.",
			spec:   backsUp("credentialsSecretRef: {name: s3}"),
			steps: []step{
				after(instance("", ""), settle, edit(backsUp("credentialsSecretRef: {name: s3}, endpointCASecretRef: {name: authority}"))).
					expect(facts{authority: absent, "DatabaseReady says": `~Secret "authority" with key "ca.crt"`, "Ready": "false"}),
				after(certificate).expect(facts{authority: mounted}),
			},
		},
		"FirstStart": {
			reason: "A new database should say which Secret keeps it from starting.",
			spec:   backsUp(private),
			steps: []step{
				after(fault("Cluster", databaseDown)).expect(facts{authority: mounted, "DatabaseReady": "False/SourceMissing"}),
			},
		},
		"Restore": {
			reason: "A restore should read its source with that store's settings.",
			spec:   restores(private, ""),
			steps: []step{after(certificate).expect(facts{
				"ObjectStore/coder-db-source spec.configuration.endpointCA":         mounted,
				"ObjectStore/coder-db-source spec.instanceSidecarConfiguration.env": required,
			})},
		},
		"ReplacingALostDatabase": {
			reason: "A restore by the name of a Backup should take the settings of that Backup's store.",
			spec:   "{image: 'coder:v2.30.0', " + backsUp(private) + "}",
			steps: []step{after(certificate, settle, set("xr", "spec.image", "coder:v2.31.0"), settle, replaceLost, settle, confirm).expect(facts{
				"ObjectStore/coder-db-source spec.configuration.endpointCA":         mounted,
				"ObjectStore/coder-db-source spec.instanceSidecarConfiguration.env": required,
			})},
		},
		"TwoRegions": {
			reason: "A restore that would be signed for the wrong region should be refused, with a cure that works.",
			spec:   restores("region: a", "region: b"),
			steps: []step{
				after().expect(facts{"Fatal": "~spec.database.backup.objectStore.region: "}),
				after(set("xr", "spec.database.backup.enabled", false)).expect(facts{"Ready": "true"}),
				after(set("xr", "spec.database.backup.enabled", true)).expect(facts{"BackupReady": "True/Available"}),
			},
		},
		"NotARegion":        refused(backsUp("region: '$(HOME)'"), "objectStore.region"),
		"UnknownChecksums":  refused(restores("checksums: never", ""), "recovery.objectStore.checksums"),
		"RegionAtGoogle":    refused("database: {backup: {objectStore: {destinationPath: 'gs://b', region: a}}}", "objectStore.region"),
		"AuthorityAtGoogle": refused("database: {backup: {objectStore: {destinationPath: 'gs://b', endpointCASecretRef: {name: a}}}}", "endpointCASecretRef"),
	})
}
