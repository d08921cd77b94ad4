package main

import "testing"

func TestDatabaseFields(t *testing.T) {
	const (
		synchronous = "Cluster/coder-db spec.postgresql.synchronous"
		wal         = "Cluster/coder-db spec.walStorage"
		alone       = "{readyInstances: 1, " + readyCondition + "}"
	)
	tell(t, controlPlane, map[string]story{
		"Parameters": {
			reason: "A parameter that CloudNativePG fixes should be refused, in any case.",
			spec:   "database: {parameters: {max_connections: '200'}}",
			steps: []step{
				after().expect(facts{"Cluster/coder-db spec.postgresql.parameters.max_connections": "200"}),
				after(edit("database: {parameters: {Archive_Command: a}}")).expect(facts{"Fatal": "~parameters.Archive_Command: CloudNativePG doesn't"}),
				after(edit("database: {parameters: {'a b': a}}")).expect(facts{"Fatal": "~is not a name"}),
			},
		},
		"WAL": {
			reason: "The log's volume should neither shrink, nor go, nor escape the policy.",
			spec:   "database: {walStorage: {size: 8Gi, storageClassName: fast}}",
			steps: []step{
				after(settle, edit("{}")).expect(facts{wal: `{"size":"8Gi","storageClass":"fast"}`, "Ready": "true"}),
				after(edit("database: {walStorage: {size: 6Gi}}")).expect(facts{"Fatal": "~walStorage.size: storage cannot shrink"}),
				after(policy("{maxStorage: 7Gi}"), edit("{}")).expect(facts{"Ready": "true"}),
				after(edit("database: {walStorage: {size: 9Gi}}")).expect(facts{"Fatal": "~walStorage.size: the rule maxStorage"}),
			},
		},
		"Synchronous": {
			reason: "A database that can acknowledge no commit should not be Ready.",
			spec:   "database: {instances: 3, synchronous: {}}",
			steps: []step{
				after(fault("Cluster", alone)).expect(facts{"Deployment/coder spec.paused": "true"}),
				after(heal("Cluster")).expect(facts{synchronous: `{"dataDurability":"required","failoverQuorum":true,"method":"any","number":1}`, "Ready": "true"}),
				after(fault("Cluster", alone)).expect(facts{"DatabaseReady": "False/DatabaseUnavailable", "DatabaseReady says": "~writes wait", synchronous + ".number": "1"}),
				after(set("xr", "spec.database.synchronous.dataDurability", "preferred")).expect(facts{"Ready": "true", synchronous + ".failoverQuorum": "false"}),
				after(set("xr", "spec.database.synchronous.number", 3)).expect(facts{"Fatal": "~set spec.database.instances to 5"}),
				after(set("xr", "spec.database.synchronous.number", 0)).expect(facts{synchronous: absent}),
			},
		},
		"NoSpareStandby": {
			reason: "A database that stops all writes at each restart should be warned of.",
			spec:   "database: {instances: 2, synchronous: {}}",
			steps: []step{
				after().expect(facts{"Ready": "true", "Warnings says": "~set spec.database.instances to 3"}),
				after(set("xr", "spec.database.synchronous.dataDurability", "preferred")).expect(facts{"Warnings": "False/NotApplicable"}),
			},
		},
		"SynchronousLater": {
			reason: "Writes should not wait for standbys that are still to be made.",
			steps: []step{
				after(settle, fault("Cluster", alone), edit("database: {instances: 3, synchronous: {}}")).expect(facts{
					synchronous: absent, "DatabaseReady": "False/RollingOut", "status.phase": "Pending",
				}),
				after(heal("Cluster")).expect(facts{synchronous + ".number": "1", "Ready": "true", "rollouts": "1"}),
			},
		},
		"External": {
			reason: "A database of the user's own should drop the defaults of a Cluster.",
			spec:   "{networkPolicy: {enabled: true}, " + pinned + ", " + external + "}",
			steps: []step{
				after(put(secret("db", "uri", "postgres://db.example.com/coder")), settings("defaults: {database: {nodeSelector: {a: b}, metrics: {enabled: true}}}")).
					expect(facts{"Ready": "true", "count PodMonitor": "0", "count NetworkPolicy": "0", "Warnings says": "~spec.networkPolicy has no effect"}),
			},
		},
		"OtherDatabase": {
			reason: "A backup of an adopted Cluster should be restored under the names that it has.",
			spec:   "{" + pinned + ", database: {recovery: {database: app, objectStore: {destinationPath: 's3://b/p', serverName: old}}}}",
			steps: []step{after().expect(facts{
				"Cluster/coder-db spec.bootstrap.recovery": `{"database":"app","owner":"app","source":"source"}`, "Ready": "true",
			})},
		},
		"Isolation": {
			reason: "The database should stay shut off for as long as its data stays.",
			spec:   "networkPolicy: {enabled: true}",
			steps: []step{
				after(settle, reapply("networkPolicy: {enabled: true}")).expect(facts{"NetworkPolicy/coder-db metadata.ownerReferences[0].kind": "Namespace", "Ready": "true"}),
				after(edit("networkPolicy: {enabled: false}")).expect(facts{"count NetworkPolicy": "0", "rollouts": "2"}),
			},
		},
	})
}

func TestAutoscaler(t *testing.T) {
	const deployment = "Deployment/provisioner-coder"
	// scale does as an autoscaler does, before the Deployment's controller has noticed.
	scale := func(n int64) action {
		return func(c *cluster) {
			c.scaled = n
			c.phases = nil
			set(deployment, "spec.replicas", n)(c)
			set(deployment, "metadata.generation", c.objects[deployment].GetGeneration()+1)(c)
		}
	}
	tell(t, "CoderProvisioner", map[string]story{"Provisioner": {
		reason: "Without replicas in the spec, their number should be an autoscaler's, and its changes should cost no readiness.",
		spec:   "controlPlaneRef: {name: main}",
		steps: []step{
			after(server(controlPlane, "coder:v2.30.0")).expect(facts{deployment + " spec.replicas": "1", "Ready": "true"}),
			after(scale(2)).expect(facts{deployment + " spec.replicas": "2", "count PodDisruptionBudget": "1", "Ready": "true"}),
			after(scale(5)).expect(facts{"status.readyReplicas": "5", "phases": "Ready", "rollouts": "1"}),
			after(scale(1)).expect(facts{"phases": "Ready"}),
			after(fault(deployment, stalled), set("xr", "spec.podLabels.a", "b")).expect(facts{"WorkloadReady": "False/RollingOut"}),
			after(heal(deployment), scale(0)).expect(facts{"WorkloadReady": "False/ScaledToZero", "requeue": "1m0s"}),
			after(scale(1)).expect(facts{"Ready": "true"}),
			after(set("xr", "spec.replicas", 3), settle, scale(7)).expect(facts{deployment + " spec.replicas": "3"}),
		},
	}})
}

func TestListenerSet(t *testing.T) {
	const field = "spec.expose.gateway.listenerSet"
	tell(t, controlPlane, map[string]story{"ListenerSet": {
		reason: "The route should attach to our listeners, and Ready should wait until the Gateway serves those.",
		spec: `expose: {gateway: {host: a.example.com, listenerSet: {parentRef: {name: shared},
			listeners: [{name: https, hostname: a.example.com, port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: a}]}}]}}}`,
		steps: []step{
			after(fault("ListenerSet", stalled)).expect(facts{"Exposed": "False/Waiting", "HTTPRoute/coder spec.parentRefs": `[{"kind":"ListenerSet","name":"coder"}]`}),
			after(fault("ListenerSet", "{conditions: [{type: Accepted, status: 'False', reason: NotAllowed, observedGeneration: $generation}]}")).
				expect(facts{"Exposed": "False/RouteRefused", "Exposed says": "~NotAllowed"}),
			after(heal("ListenerSet"), policy("{hostSuffixes: [example.com]}")).expect(facts{"Ready": "true"}),
			after(set("xr", "spec.expose.gateway.wildcardHost", "*.apps.example.com")).expect(facts{"Warnings says": "~No listener serves *.apps.example.com"}),
			after(set("xr", field+".listeners[0].hostname", "*.example.com"), set("xr", "spec.bootstrap.adminUsers[0]", map[string]any{"username": "a", "email": "a@example.com"})).
				expect(facts{"Warnings": "False/NotApplicable"}),
			after(set("xr", field+".listeners[0].hostname", "")).expect(facts{"Fatal": "~" + field + ".listeners[0].hostname: the rule hostSuffixes"}),
		},
	}})
}
