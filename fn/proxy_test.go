package main

import (
	"strings"
	"testing"
)

const (
	directToken    = "primaryAccessURL: 'https://a.example.com', proxySessionTokenSecretRef: {name: token}"
	proxyBootstrap = "bootstrap: {coderURL: 'https://a.example.com', credentialsSecretRef: {name: owner}}"
	registration   = "ProxyRegistration/wsproxy-coder"
)

// server stores a running control plane named "main", for a controlPlaneRef to find.
func server(kind, image string) action {
	return put("{apiVersion: coder.com/v1alpha1, kind: " + kind + ", metadata: {name: main}, status: {url: 'http://main.team.svc', accessURL: 'https://public.example.com', image: '" +
		image + "', operatorTokenSecretRef: {name: main-operator, key: token}}}")
}

var otherServer = put("{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: other}, " +
	"status: {url: 'http://other.team.svc', accessURL: 'https://other.example.com', image: 'coder:v2.30.0', operatorTokenSecretRef: {name: o}}}")

func TestProxy(t *testing.T) {
	tell(t, "WorkspaceProxy", map[string]story{
		"DirectToken": {
			reason: "A proxy should wait for its token, start on the stock image, and hold no rights.",
			spec:   "{derpOnly: true, " + directToken + "}",
			steps: []step{
				after(put(secret("token", "token", "\n"))).expect(facts{"TokenReady": "False/SourceMissing", "Deployment/wsproxy-coder spec.paused": "true"}),
				after(put(secret("token", "token", canary))).expect(facts{
					"Ready": "true", "pod containers[0].command": `["/opt/coder"]`, "pod containers[0].args": `["wsproxy","server"]`, "pod automountServiceAccountToken": "false",
					"env CODER_PROXY_SESSION_TOKEN": "token:token", "env CODER_PROXY_DERP_ONLY": "true", "env CODER_PRIMARY_ACCESS_URL": "https://a.example.com",
					"env CODER_ACCESS_URL": "http://wsproxy-coder.team.svc.cluster.local", registration: absent,
					"status.registered": "false",
				}),
				after(remove("Secret/token")).expect(facts{"Ready": "false", "status.phase": "Degraded", "rollouts": "1"}),
			},
		},
		"Bootstrap": {
			reason: "A stored token should outlive the credentials and either of its Secrets, and a new one should roll the pods.",
			spec:   proxyBootstrap,
			steps: []step{
				after(fault(registration, failing("NotEntitled"))).expect(facts{
					"TokenReady": "False/NotEntitled", "Secret/coder-proxy-token": absent, "rollouts": "0",
				}),
				after(fault(registration, failing("NoAPI"))).expect(facts{"TokenReady": "False/NoAPI", "TokenReady says": "~it is NoAPI"}),
				after(heal(registration)).expect(facts{"Ready": "true", "status.registered": "true", "status.proxyTokenSecretRef.name": "coder-proxy-token", "rollouts": "1"}),
				after(remove("Secret/coder-proxy-token")).expect(facts{"Ready": "true", "Secret/coder-proxy-token": "exists", "rollouts": "1"}),
				after(fault(registration, failing("CredentialsMissing")), remove("Secret/wsproxy-coder-registration")).
					expect(facts{"Ready": "true", "CoderSynced": "False/CredentialsMissing", "rollouts": "1"}),
				after(put(secret("wsproxy-coder-registration", "token", canary+"2"))).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(edit("{" + directToken + "}")).expect(facts{
					"TokenReady": "False/SourceMissing", "deleted": "nothing",
				}),
				after(edit(
					"{primaryAccessURL: 'https://a.example.com', proxySessionTokenSecretRef: {name: coder-proxy-token}}",
				)).expect(facts{"Ready": "true", "deleted": "nothing"}),
			},
		},
		"Connected": {
			reason: "A proxy should be Ready only while Coder finds it healthy, where Coder can be asked.",
			spec:   proxyBootstrap,
			steps: []step{
				after(settle, fault(registration, seen("health: unregistered"))).expect(facts{"Ready": "false", "Connected": "False/Registering", "status.phase": "Pending"}),
				after(fault(registration, seen("health: unreachable"))).expect(facts{"Ready": "false", "Connected": "False/Unhealthy", "status.phase": "Degraded"}),
				after(fault(registration, seen("health: ok"))).expect(facts{"Ready": "true", "Connected": "True/Available", "rollouts": "1"}),
			},
		},
		"OtherCoder": {
			reason: "The pods should go to another Coder only with a token of that one's.",
			spec:   "controlPlaneRef: {name: main}",
			steps: []step{
				after(server(controlPlane, "coder:v2.30.0"), settle, fault("ProxyRegistration", failing("NotEntitled")), otherServer, edit("controlPlaneRef: {name: other}")).
					expect(facts{"TokenReady": "False/NotEntitled", "rollouts": "1", "deleted": "nothing"}),
				after(heal("ProxyRegistration")).expect(facts{"Ready": "true", "env CODER_PRIMARY_ACCESS_URL": "https://other.example.com", "deleted": "~" + registration}),
			},
		},
		"Relay": {
			reason: "Only a proxy with a public address should be in everyone's relay map.",
			spec:   proxyBootstrap,
			steps: []step{
				after().expect(facts{"env CODER_DERP_SERVER_ENABLE": "false"}),
				after(set("xr", "spec.accessURL", "https://eu.example.com")).expect(facts{"env CODER_DERP_SERVER_ENABLE": absent}),
			},
		},
		"PrivateAuthority": {
			reason: "The provider should get the authority of a Coder with a private certificate.",
			spec:   strings.Replace(proxyBootstrap, "{", "{caBundleSecretRef: {name: ca}, ", 1),
			steps:  []step{after().expect(facts{"ProviderConfig/wsproxy-coder spec.caBundleSecretRef": `{"key":"ca.crt","name":"ca"}`})},
		},
		"DefaultMode": {
			reason: "The user's way to a token should displace whichever one the platform team defaults.",
			spec:   "{" + directToken + "}",
			steps: []step{
				after(settings("defaults: {" + proxyBootstrap + "}")).expect(facts{
					registration: absent, "env CODER_PROXY_SESSION_TOKEN": "token:token",
				}),
				after(settings("defaults: {"+directToken+"}"), edit(proxyBootstrap)).expect(facts{"Ready": "true", registration: "exists"}),
			},
		},
		"OwnSecret": {
			reason: "A token that the user put in place should be used as it is.",
			spec:   proxyBootstrap,
			steps: []step{after(put(secret("coder-proxy-token", "token", canary))).expect(facts{
				"Ready": "true", registration: absent, "ProviderConfig/wsproxy-coder": absent,
				"Secret/coder-proxy-token metadata.ownerReferences": absent,
			})},
		},
		"OwnSecretWithoutToken": {
			reason: "A Secret of that name that holds something else should be left alone.",
			spec:   proxyBootstrap,
			steps: []step{after(put(secret("coder-proxy-token", "other", "x"))).expect(facts{
				"ObjectsOwned": "False/NameTaken", "Secret/coder-proxy-token data.token": absent, "rollouts": "0",
			})},
		},
		"ControlPlaneRef": {
			reason: "A proxy should follow a claim's server inside the cluster, and keep running when that goes.",
			spec:   "controlPlaneRef: {name: main}",
			steps: []step{
				after().expect(facts{"TokenReady": "False/ControlPlaneUnready", "Deployment/wsproxy-coder spec.paused": "true"}),
				after(server("CoderControlPlaneClaim", "coder:v2.25.0")).expect(facts{
					"Ready": "true", "pod " + image: "coder:v2.25.0", "env CODER_PRIMARY_ACCESS_URL": "https://public.example.com",
					"ProviderConfig/wsproxy-coder spec.url": "http://main.team.svc", "ProviderConfig/wsproxy-coder spec.tokenSecretRef.name": "main-operator",
				}),
				after(server("CoderControlPlaneClaim", "coder:v2.26.0"), set("CoderControlPlaneClaim/main", "status.phase", "Suspended")).
					expect(facts{"pod " + image: "coder:v2.25.0"}),
				after(server("CoderControlPlaneClaim", "coder:v2.26.0")).expect(facts{"pod " + image: "coder:v2.26.0"}),
				after(remove("CoderControlPlaneClaim/main")).expect(facts{
					"Ready": "false", "rollouts": "2", "deleted": "nothing",
				}),
			},
		},
	})
}

func TestProvisioner(t *testing.T) {
	const first = "ProvisionerKey/provisioner-coder-7fbd66ef46"
	tell(t, "CoderProvisioner", map[string]story{
		"Tags": {
			reason: "New tags should get a new key, and the old one should go only with its last pod.",
			spec:   "{controlPlaneRef: {name: main}, restartOnSecretChange: false}",
			steps: []step{
				after(server(controlPlane, "coder:v2.25.0")).expect(facts{
					"Ready": "true", first + " spec.forProvider.name": "coder", "pod " + image: "coder:v2.25.0", "pod containers[0].args": `["provisioner","start"]`,
					"env CODER_URL": "http://main.team.svc", "env CODER_PROVISIONER_DAEMON_KEY": "coder-provisioner-key:key", "RoleBinding/provisioner-coder": "exists",
				}),
				after(pod("{phase: Running}"), edit("{controlPlaneRef: {name: main}, restartOnSecretChange: false, tags: {gpu: 'true'}}")).
					expect(facts{
						"Ready": "true", "status.provisionerKeyName": "~coder-", "rollouts": "2", "deleted": "nothing",
					}),
				after(remove("Pod/pod")).expect(facts{"deleted": first}),
			},
		},
		"Connected": {
			reason: "A provisioner should be Ready only once Coder has seen one of its current pods.",
			spec:   "controlPlaneRef: {name: main}",
			steps: []step{
				after(server(controlPlane, "coder:v2.30.0"), settle, pod("{phase: Running}"), fault(first, seen("daemons: [earlier]"))).
					expect(facts{"Ready": "false", "Connected": "False/Registering"}),
				after(fault(first, seen("daemons: [earlier, pod]"))).expect(facts{"Ready": "true", "Connected": "True/Available"}),
				after(set("Pod/pod", "metadata.name", "pod.with-dots")).expect(facts{"Ready": "true"}),
			},
		},
		"OtherCoder": {
			reason: "The key in the earlier Coder should be deleted there, and only once the pods have another.",
			spec:   "controlPlaneRef: {name: main}",
			steps: []step{
				after(server(controlPlane, "coder:v2.30.0"), settle, fault("Deployment", stalled), edit("controlPlaneRef: {name: other}"),
					otherServer).
					expect(facts{"count ProvisionerKey": "2", "ProviderConfig/provisioner-coder spec.url": "http://main.team.svc", "env CODER_URL": "http://other.team.svc"}),
				after(heal("Deployment")).expect(facts{"Ready": "true", "deleted": "~" + first, "count ProvisionerKey": "1", "count ProviderConfig": "1"}),
			},
		},
		"FollowsAnUpgrade": {
			reason: "The pods should take the server's new version only once that has migrated and serves.",
			spec:   "controlPlaneRef: {name: main}",
			steps: []step{
				after(server(controlPlane, "coder:v2.25.0"), settle, server(controlPlane, "coder:v2.26.0"),
					set(controlPlane+"/main", "status.conditions", []any{map[string]any{"type": "Upgrading", "status": "True"}})).
					expect(facts{"pod " + image: "coder:v2.25.0", "Ready": "true"}),
				after(set(controlPlane+"/main", "status.conditions[0].status", "Unknown")).expect(facts{"pod " + image: "coder:v2.25.0"}),
				after(set(controlPlane+"/main", "status.conditions[0].status", "False")).expect(facts{"pod " + image: "coder:v2.26.0"}),
			},
		},
		"Organization": {
			reason: "Two names for one organization should not make two resources compete for one key.",
			spec:   "{controlPlaneRef: {name: main}, organizationName: default}",
			steps:  []step{after(server(controlPlane, "coder:v2.25.0")).expect(facts{"Ready": "true", "status.provisionerKeyName": "~coder-"})},
		},
		"RestoredInPlace": {
			reason: "A provisioner should stop while its server is a copy, which would have it stop and delete real workspaces.",
			spec:   "controlPlaneRef: {name: main}",
			steps: []step{
				after(server(controlPlane, "coder:v2.25.0"), settle, set(controlPlane+"/main", "status.database.copy", true)).
					expect(facts{
						"KeyReady": "False/ControlPlaneIsCopy", "Deployment/provisioner-coder spec.replicas": "0",
						"deleted": "nothing",
					}),
				after(server(controlPlane, "coder:v2.25.0")).expect(facts{"Ready": "true", "Deployment/provisioner-coder spec.replicas": "1", "rollouts": "1"}),
			},
		},
		"LostKey": {
			reason: "A key that the provider replaces should reach the pods.",
			spec:   "controlPlaneRef: {name: main}",
			steps:  []step{after(server(controlPlane, "coder:v2.25.0"), settle, put(secret("provisioner-coder-7fbd66ef46", "key", canary))).expect(facts{"Ready": "true", "rollouts": "2"})},
		},
		"ExternalCoder": {
			reason: "An existing key should need no provider.",
			spec:   "{coderURL: 'https://a.example.com', key: {secretName: k, secretKey: v}}",
			steps: []step{
				after().expect(facts{"KeyReady": "False/SourceMissing", "rollouts": "0"}),
				after(put(secret("k", "v", canary))).expect(facts{
					"Ready": "true", "ProviderConfig/provisioner-coder": absent,
					"env CODER_PROVISIONER_DAEMON_KEY": "k:v",
				}),
			},
		},
	})
}

func TestWorkspaceAccess(t *testing.T) {
	const subject = "RoleBinding/coder-access subjects[0]"
	tell(t, "CoderWorkspaceAccess", map[string]story{
		"Grant": {
			reason: "The named Coder, and no other, should get rights in this namespace.",
			spec:   "controlPlaneRef: {name: main, namespace: platform}",
			steps: []step{
				after().expect(facts{"Ready": "true", subject: `{"kind":"ServiceAccount","name":"main","namespace":"platform"}`}),
				after(edit("{provisionerRef: {name: p, namespace: platform}, enableDeployments: false}")).
					expect(facts{
						subject + ".name": "provisioner-p", "Role/coder-access-workspace-perms rules[2]": absent,
					}),
				after(edit("{controlPlaneRef: {name: main, namespace: platform}, extraRules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]}")).
					expect(facts{"Fatal": "~spec.extraRules[0]: the rule extraRules"}),
			},
		},
	})
}
