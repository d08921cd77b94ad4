package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	controlPlane = "CoderControlPlane"
	image        = "containers[0].image"
	inCluster    = "http://coder.team.svc.cluster.local"
	ownURL       = "postgres://coder:" + canary + "@db.example.com:5432/coder"
	external     = "database: {external: {urlSecretRef: {name: db}}}"
)

var ownDatabase = put(secret("db", "uri", ownURL))

const restarting = "phase: Primary instance is being restarted without a switchover"

// instance stores the pod of the database's first instance, with a status.
func instance(status string) action {
	return put("{apiVersion: v1, kind: Pod, metadata: {name: coder-db-1, labels: {cnpg.io/cluster: coder-db}}, status: " + status + "}")
}

func TestReadiness(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"FirstStart": {
			reason: "Coder should wait, paused, for its database, start once, and be Ready only with a ready pod.",
			steps: []step{
				after(fault("Cluster/coder-db", databaseDown), fault("Deployment/coder", "{observedGeneration: $generation}")).expect(facts{
					"Ready": "false", "status.phase": "Pending", "SpecValid": "True/Valid", "DatabaseReady": "False/Waiting",
					"Deployment/coder spec.paused": "true", "WorkloadReady says": "~is paused", "rollouts": "0",
				}),
				after(heal("Cluster/coder-db"), fault("Deployment/coder", podsStarting)).expect(facts{
					"Ready": "false", "status.phase": "Pending", "DatabaseReady": "True/Available", "WorkloadReady": "False/RollingOut",
				}),
				after(heal("Deployment/coder")).expect(facts{
					"Ready": "true", "status.phase": "Ready", "status.readyReplicas": "1", "status.url": inCluster, "rollouts": "1",
					"status.observedGeneration": "1", "env CODER_PG_CONNECTION_URL": "coder-db-app:uri", "env CODER_ACCESS_URL": inCluster, "events": "0",
				}),
			},
		},
		"EditNotRolledOut": {
			reason: "The status of the Deployment before an edit should not count for the spec after it.",
			steps: []step{
				after(settle, fault("Deployment/coder", stalled), edit("extraArgs: [--verbose]")).expect(facts{"Ready": "false", "status.phase": "Pending", "status.observedGeneration": "2"}),
				after(fault("Deployment/coder", "{observedGeneration: $generation, replicas: 2, updatedReplicas: 1, readyReplicas: 1}")).expect(facts{"Ready": "false"}),
				after(heal("Deployment/coder")).expect(facts{"Ready": "true"}),
			},
		},
		"EditRefusedByAPIServer": {
			reason: "An object that the API server refused should keep the composite from being Ready.",
			steps: []step{after(settle, refuse("Service/coder"), edit("service: {labels: {a: b}}")).expect(facts{
				"Ready": "false", "ObjectsApplied": "False/Applying", "ObjectsApplied says": `~Service "coder"`,
			})},
		},
		"MissingConfigMap": {
			reason: "The pods should not be replaced by one that can't mount its volume.",
			steps: []step{
				after(settle, edit("volumes: [{name: v, configMap: {name: m}}]")).expect(facts{
					"WorkloadReady": "False/SourceMissing", "WorkloadReady says": `~ConfigMap "m"`, "rollouts": "1",
				}),
				after(put("{apiVersion: v1, kind: ConfigMap, metadata: {name: m}}")).expect(facts{"Ready": "true", "rollouts": "2"}),
			},
		},
		"DatabaseRestarts": {
			reason: "A restart that CloudNativePG has planned should be no fault, unless its new pod is refused or stuck.",
			steps: []step{
				after(settle, fault("Cluster", "{"+restarting+"}")).expect(facts{"Ready": "false", "phases": "Pending Ready Pending"}),
				after(fault("Cluster", "{danglingPVC: [a], "+restarting+"}"), (*cluster).runControllers, pass, fault("Cluster", "{"+restarting+"}"), (*cluster).runControllers).
					expect(facts{"phases": "Pending Ready Pending"}),
				after(fault("Cluster", "{danglingPVC: [a], "+restarting+"}")).expect(facts{"status.phase": "Degraded", "DatabaseReady says": "~a quota"}),
				after(instance("{phase: Pending}")).expect(facts{"status.phase": "Pending"}),
				after(instance("{containerStatuses: [{restartCount: 1}]}")).expect(facts{"DatabaseReady": "False/DatabaseUnavailable"}),
			},
		},
		"QuietStart": {
			reason: "What is applied on the way should cost no write of a condition, unless Crossplane failed to apply it.",
			steps: []step{
				after(fault("Cluster", databaseDown), refuse("Service/coder"), pass, func(c *cluster) {
					if got := c.ask("ObjectsApplied"); got != "True/Available" {
						c.t.Errorf("ObjectsApplied is %s in the first pass", got)
					}
				}).expect(facts{"ObjectsApplied": "False/Applying", "ObjectsApplied says": `~Service "coder"`}),
			},
		},
		"OldVersion": {
			reason: "A version below the supported range should run, with a warning.",
			spec:   "image: 'coder:v2.29.9'",
			steps:  []step{after().expect(facts{"Ready": "true", "Warnings says": "~Coder v2.29.9 is older than v2.30"})},
		},
		"NewVersion": {
			reason: "So should one above it.",
			spec:   "image: 'coder:v2.40.0'",
			steps:  []step{after().expect(facts{"Ready": "true", "Warnings says": "~Coder v2.40.0 is newer than v2.39"})},
		},
		"EditedWhileDegraded": {
			reason: "A database that goes down should stop nothing, and an edit should still be applied.",
			steps: []step{
				after(settle, fault("Cluster/coder-db", databaseDown)).expect(facts{
					"Ready": "false", "status.phase": "Degraded", "DatabaseReady": "False/DatabaseUnavailable", "WorkloadReady": "True/Available", "rollouts": "1",
				}),
				after(edit("extraEnv: [{name: A, value: b}]")).expect(facts{"Ready": "false", "env A": "b"}),
				after(heal("Cluster/coder-db")).expect(facts{"Ready": "true", "rollouts": "2"}),
			},
		},
		"DatabaseServes": {
			reason: "The Cluster's Ready condition alone should decide nothing.",
			steps: []step{
				after(settle, fault("Cluster/coder-db", "{readyInstances: 1, currentPrimary: a, instancesStatus: {healthy: [a]}, conditions: [{type: Ready, status: 'False'}]}")).expect(facts{"Ready": "true"}),
				after(fault("Cluster/coder-db", "{readyInstances: 1, currentPrimary: a, instancesStatus: {healthy: [b]}, conditions: [{type: Ready, status: 'False'}]}")).expect(facts{"Ready": "false"}),
				after(fault("Cluster/coder-db", "{"+readyCondition+"}")).expect(facts{"Ready": "false"}),
			},
		},
		"StuckRollout": {
			reason: "A stuck rollout should show with its cause.",
			steps: []step{
				after(fault("Deployment/coder", podsStarting), settle, pod("{containerStatuses: [{name: coder, image: x, state: {waiting: {reason: ErrImagePull}}}]}")).
					expect(facts{"WorkloadReady": "False/ImagePullFailed", "status.phase": "Degraded"}),
			},
		},
		"InvalidEdit": {
			reason: "An invalid edit should leave what runs alone.",
			steps: []step{
				after(settle, edit("image: v2.31.0")).expect(facts{
					"Fatal": "~spec.image", "SpecValid": "False/InvalidSpec", "rollouts": "1", "deleted": "nothing",
				}),
				after(edit("")).expect(facts{"SpecValid": "True/Valid", "Ready": "true"}),
			},
		},
	})
}

func TestEnvironment(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"ExtraEnvWins": {
			reason: "The user's variable should replace ours, the last of two should count, and the port should follow.",
			spec:   "extraEnv: [{name: CODER_HTTP_ADDRESS, value: ':1'}, {name: CODER_HTTP_ADDRESS, value: ':3000'}, {name: CODER_ACCESS_URL, value: 'https://a.example.com'}]",
			steps: []step{after().expect(facts{
				"env CODER_HTTP_ADDRESS": ":3000", "pod containers[0].ports[0].containerPort": "3000", "env CODER_DERP_SERVER_RELAY_URL": "http://$(KUBE_POD_IP):3000",
				"env CODER_ACCESS_URL": "https://a.example.com", "status.accessURL": "https://a.example.com", "status.url": inCluster,
			})},
		},
		"FlagsWin": {
			reason: "A flag in either form should replace our variable.",
			spec:   "{" + pinned + ", extraArgs: [--postgres-url, 'postgres://db.example.com/coder', '--access-url=https://a.example.com']}",
			steps: []step{after().expect(facts{
				"Ready": "true", "Cluster/coder-db": absent, "env CODER_PG_CONNECTION_URL": absent,
				"env CODER_ACCESS_URL": absent, "status.accessURL": "https://a.example.com",
			})},
		},
		"EnvFromWins": {
			reason: "Since env outranks envFrom, nothing should be decided until the source can be read, and nothing withdrawn when it goes.",
			spec:   "envFrom: [{prefix: CODER_, secretRef: {name: env}}]",
			steps: []step{
				after().expect(facts{
					"Cluster/coder-db": absent, "Deployment/coder spec.paused": "true",
					"DatabaseReady": "False/SourceMissing", "WorkloadReady says": `~Secret "env"`,
				}),
				after(put(secret("env", "PG_CONNECTION_URL", ownURL)), set("xr", "spec.image", "coder:v2.34.1")).expect(facts{
					"Ready": "true", "Cluster/coder-db": absent, "env CODER_PG_CONNECTION_URL": absent,
					"DatabaseReady": "True/External",
				}),
				after(remove("Secret/env")).expect(facts{
					"Ready": "false", "status.phase": "Degraded", "Cluster/coder-db": absent, "rollouts": "1",
					"deleted": "nothing",
				}),
			},
		},
		"OptionalSource": {
			reason: "An optional source that is missing should count as empty.",
			spec:   "{envFrom: [{configMapRef: {name: env, optional: true}}], extraEnv: [{name: CODER_ACCESS_URL, valueFrom: {secretKeyRef: {name: x, key: k, optional: true}}}]}",
			steps:  []step{after().expect(facts{"Ready": "true", "env CODER_ACCESS_URL": inCluster})},
		},
		"EmptyValues": {
			reason: "Empty values should not win, since Coder would open a tunnel and start a database of its own.",
			spec:   "extraEnv: [{name: CODER_ACCESS_URL, value: ''}, {name: CODER_PG_CONNECTION_URL}]",
			steps:  []step{after().expect(facts{"env CODER_ACCESS_URL": inCluster, "env CODER_PG_CONNECTION_URL": "coder-db-app:uri"})},
		},
		"SecretChanges": {
			reason: "Pods should roll for the content that they use and for nothing else, and stay when it goes.",
			spec:   "extraEnv: [{name: A, valueFrom: {secretKeyRef: {name: s, key: a}}}]",
			steps: []step{
				after(put(secret("s", "a", "1"))).expect(facts{"rollouts": "1"}),
				after(set("Secret/s", "metadata.labels.x", "y"), set("Secret/s", "data.other", "eA==")).expect(facts{"rollouts": "1"}),
				after(put(secret("s", "a", "2"))).expect(facts{"rollouts": "2"}),
				after(put(secret("coder-db-app", "uri", ownURL))).expect(facts{"rollouts": "3"}),
				after(remove("Secret/s"), edit("{extraArgs: [--verbose], extraEnv: [{name: A, valueFrom: {secretKeyRef: {name: s, key: a}}}]}")).
					expect(facts{"rollouts": "3", "WorkloadReady": "False/SourceMissing"}),
				after(put(secret("s", "a", "2"))).expect(facts{"rollouts": "4", "Ready": "true"}),
			},
		},
		"NoRestartOnSecretChange": {
			reason: "Neither turning restarts off nor a later change should roll the pods.",
			steps:  []step{after(settle, edit("restartOnSecretChange: false"), settle, put(secret("coder-db-app", "uri", ownURL))).expect(facts{"rollouts": "1"})},
		},
	})
}

func TestPod(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"SeveralReplicas": {
			reason: "Scaling should restart nothing, and several pods should get a budget and one warning.",
			steps: []step{
				after().expect(facts{
					"PodDisruptionBudget/coder": absent,
				}),
				after(edit("replicas: 2")).expect(facts{
					"PodDisruptionBudget/coder": "exists", "Deployment/coder spec.strategy.type": "RollingUpdate", "rollouts": "1", "Warnings says": "~licence", "events": "1",
				}),
				after(edit("")).expect(facts{"Warnings": "False/NotApplicable"}),
			},
		},
		"NoWorkspaceRights": {
			reason: "The Role should go with our ServiceAccount.",
			steps: []step{
				after().expect(facts{"RoleBinding/coder subjects[0].name": "coder", "Role/coder-workspace-perms rules[2].resources": `["deployments"]`}),
				after(edit("serviceAccount: {name: mine, disableCreate: true}")).expect(facts{
					"Role/coder-workspace-perms": absent, "ServiceAccount/coder": absent,
					"pod serviceAccountName": "mine",
				}),
			},
		},
	})
}

// helmDeployment runs an older Coder on the user's own database.
var helmDeployment = put(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: coder}, spec: {
	selector: {matchLabels: {app: helm}}, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}},
	template: {metadata: {labels: {app: helm}}, spec: {containers: [{name: coder, image: 'coder:v2.20.0',
	env: [{name: CODER_PG_CONNECTION_URL, valueFrom: {secretKeyRef: {name: db, key: uri}}}]}]}}}}`)

func TestOwnership(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"ServiceTaken": {
			reason: "Someone else's object should be left alone, and named with the cure.",
			spec:   ingress,
			steps: []step{
				after(put("{apiVersion: v1, kind: Service, metadata: {name: coder}}")).expect(facts{
					"Ready": "false", "ObjectsOwned": "False/NameTaken", "ObjectsOwned says": "~adoptExisting",
					"Service/coder spec": absent, "Ingress/coder": absent, "rollouts": "0",
				}),
				after(put("{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: coder}}")).expect(facts{"ObjectsOwned says": `~Ingress "coder"`}),
				after(remove("Service/coder"), remove("Ingress/coder")).expect(facts{"Ready": "true"}),
			},
		},
		"ClusterTaken": {
			reason: "Coder should never start on someone else's database.",
			steps: []step{after(put("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: coder-db}, status: {readyInstances: 1, conditions: [{type: Ready, status: 'True'}]}}")).
				expect(facts{"DatabaseReady": "False/NameTaken", "rollouts": "0"})},
		},
		"BindingToAnotherRole": {
			reason: "A binding's role can't change, so adopting it would be refused, and Crossplane would not recover from that.",
			spec:   "adoptExisting: true",
			steps: []step{after(put("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: coder}, roleRef: {kind: ClusterRole, name: edit}}")).
				expect(facts{"ObjectsOwned says": "~delete it", "RoleBinding/coder roleRef.name": "edit"})},
		},
		"ServiceAccountTaken": {
			reason: "Someone else's ServiceAccount should get no rights, and run no pod.",
			steps: []step{after(put("{apiVersion: v1, kind: ServiceAccount, metadata: {name: coder}}")).expect(facts{
				"RoleBinding/coder": absent, "rollouts": "0",
			})},
		},
		"MadeBeforeACrash": {
			reason: "What we control should be ours even if Crossplane lost its reference.",
			steps:  []step{after(settle, func(c *cluster) { clear(c.composed) }).expect(facts{"Ready": "true", "rollouts": "1"})},
		},
		"Adoption": {
			reason: "Adoption should keep the selector, the version and the exposure, and never pause.",
			spec:   "{adoptExisting: true, bootstrap: {}, service: {type: NodePort}, " + external + "}",
			steps: []step{after(ownDatabase, helmDeployment, fault("OperatorAccess/coder", stalled)).expect(facts{
				"pod " + image: "coder:v2.20.0", "Service/coder spec.selector": `{"app":"helm"}`, "Deployment/coder spec.template.metadata.labels.app": "helm",
				"Deployment/coder spec.strategy.rollingUpdate": `{"maxSurge":1,"maxUnavailable":0}`, "Service/coder spec.type": "NodePort", "WorkloadReady": "True/Available",
			})},
		},
		"AdoptionWithItsCluster": {
			reason: "Adopting a server together with the Cluster that it runs on is no move, and should cost it no standby.",
			spec:   "adoptExisting: true",
			steps: []step{after(
				ownDatabase, helmDeployment, put(secret("coder-db-app", "uri", ownURL)),
				put("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: coder-db}, spec: {instances: 3, storage: {size: 5Gi}}}"),
			).expect(facts{"Ready": "true", "pod " + image: "coder:v2.20.0", "Cluster/coder-db spec.instances": "3", "env CODER_PG_CONNECTION_URL": "coder-db-app:uri"})},
		},
		"AdoptionOntoAnotherDatabase": {
			reason: "An adopted server should not be moved to a new, empty database silently.",
			spec:   "adoptExisting: true",
			steps: []step{after(ownDatabase, helmDeployment).expect(facts{
				"DatabaseReady": "False/DatabaseChanged", "Cluster/coder-db": absent, "rollouts": "0",
			})},
		},
	})
}

func TestElevenExternalAuth(t *testing.T) {
	services := func(n int) action {
		var all []string
		for i := range n {
			all = append(all, fmt.Sprintf("{id: s%d, type: gitlab, clientID: c}", i))
		}
		return edit("externalAuth: [" + strings.Join(all, ", ") + "]")
	}
	tell(t, controlPlane, map[string]story{"Order": {
		reason: "The variables should sort as text in the order of their numbers, or Coder 2.30 exits.",
		steps: []step{
			after(services(10)).expect(facts{"env CODER_EXTERNAL_AUTH_2_ID": "s2"}),
			after(services(11)).expect(facts{"env CODER_EXTERNAL_AUTH_02_ID": "s2", "env CODER_EXTERNAL_AUTH_10_ID": "s10"}),
		},
	}})
}

// While Crossplane may drop its events it should be asked to come back soon, and no longer.
func TestCircuitBreaker(t *testing.T) {
	for openFor, want := range map[time.Duration]string{5 * time.Minute: "750ms", 7 * time.Minute: "5m0s"} {
		c := newCluster(t, controlPlane, "coder", "{}")
		c.settle()
		since := time.Now().Add(-openFor).Format(time.RFC3339)
		set("xr", "status.conditions", []any{map[string]any{"type": "Responsive", "status": "False", "lastTransitionTime": since}})(c)

		c.call(c.request())
		if got := c.ask("requeue"); got != want {
			t.Errorf("with the breaker open for %s, Crossplane is to return after %s, want %s", openFor, got, want)
		}
	}
}
