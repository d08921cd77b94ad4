package main

import (
	"strings"
	"testing"
)

const (
	adminA   = "{username: A, email: a@example.com}"
	adminB   = "{username: b, email: b@example.com, loginType: oidc}"
	template = "templates: [{name: t, files: {main.tf: one}}]"
	operator = "OperatorAccess/coder"

	ownerTokens = "env CODER_MAX_ADMIN_TOKEN_LIFETIME"
)

func TestBootstrap(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"Off": {
			reason: "Without bootstrap, the provider should have nothing to do.",
			spec:   "bootstrap: {enabled: false, adminUsers: [" + adminA + "]}",
			steps: []step{after().expect(facts{
				"Ready": "true", "ProviderConfig/coder": absent, operator: absent, "status.initializers": "[]",
			})},
		},
		"Initializers": {
			reason: "Each initializer should leave the list when done, and Ready should wait for them only once.",
			spec:   "{licenseSecretRef: {name: l}, bootstrap: {adminUsers: [" + adminA + "]}, " + template + "}",
			steps: []step{
				after(fault(operator, failing("OwnerExists"))).expect(facts{
					"Ready": "false", "status.initializers": `["operator-access","license","admin/a","template/t"]`,
					"Initialized": "False/OwnerExists", "Initialized says": "~spec.bootstrap.operatorSecretRef",
					"User/coder.a": absent,
				}),
				after(heal(operator), fault("Template/coder.t", failing("ImportFailed"))).expect(facts{
					"Ready": "false", "status.initializers": `["template/t"]`, "Initialized says": "template/t: it is ImportFailed",
				}),
				after(heal("Template/coder.t")).expect(facts{
					"Ready": "true", "status.initializers": "[]", "status.adminUsers[0].passwordSecretName": "coder-admin-a", "ProviderConfig/coder spec.url": inCluster,
					"User/coder.a spec.managementPolicies": `["Observe","Create","Update"]`, "License/coder spec.managementPolicies": `["Observe","Create","Update"]`,
					operator + " spec.forProvider.secretOwner.name": "coder-db",
				}),
				after(fault("Template/coder.t", failing("ImportFailed"))).expect(facts{"Ready": "true", "CoderSynced": "False/ImportFailed"}),
				after(fault(operator, failing("LockedOut"))).expect(facts{
					"Ready": "true", "CoderSynced says": "~coder.com/allow-password-auth", "deleted": "nothing",
				}),
			},
		},
		"EditAdmins": {
			reason: "Someone who leaves the list should lose the role before their User goes, and nobody else should be touched.",
			spec:   "bootstrap: {adminUsers: [" + adminA + ", " + adminB + "]}",
			steps: []step{
				after(settle, fault("User/coder.a", stalled), edit("bootstrap: {adminUsers: ["+adminB+"]}")).expect(facts{
					"User/coder.a spec.forProvider.roles":  "[]",
					"User/coder.a spec.managementPolicies": `["Observe","Update"]`, "deleted": "nothing",
					"CoderSynced": "False/Waiting", "CoderSynced says": "~the removal of admin/a",
				}),
				after(heal("User/coder.a")).expect(facts{"deleted": "User/coder.a", "User/coder.b metadata.generation": "1", "Ready": "true", "CoderSynced": "True/Available"}),
			},
		},
		"DemoteMismatched": {
			reason: "A User whose account has changed should go only once that has no role.",
			spec:   oneAdmin,
			steps: []step{
				after(settle, fault("User", "{atProvider: {id: a, roles: [owner]}, "+failing("Invalid")[1:]), edit("bootstrap: {}")).
					expect(facts{"User/coder.a": "exists", "CoderSynced": "False/Invalid"}),
				after(fault("User", "{atProvider: {id: a}, "+failing("Invalid")[1:])).expect(facts{
					"User/coder.a": absent,
				}),
			},
		},
		"NoAdmin": {
			reason: "Bootstrap with nobody to sign in should get a warning.",
			spec:   "bootstrap: {}",
			steps:  []step{after().expect(facts{"Ready": "true", "Warnings says": "~no administrator", "events": "1"})},
		},
		"Gate": {
			reason: "Nothing should be reachable until an owner exists in the database. A move should close it, and keep the address.",
			spec:   "{bootstrap: {}, service: {type: NodePort}, expose: {ingress: {host: a.example.com}}}",
			steps: []step{
				after(fault(operator, stalled)).expect(facts{
					"Ingress/coder": absent, "Service/coder spec.type": "ClusterIP", "Exposed": "False/WaitingForOwner",
					"env CODER_ACCESS_URL": "http://a.example.com",
				}),
				after(heal(operator)).expect(facts{"Ingress/coder": "exists", "Service/coder spec.type": "NodePort", "rollouts": "1"}),
				after(remove(operator), fault(operator, failing("Unreachable"))).expect(facts{"Ingress/coder": "exists"}),
				after(heal(operator), settle, remove("Cluster/coder-db"), settle, confirm, fault(operator, stalled)).
					expect(facts{
						"Ingress/coder": "exists", "Service/coder spec.type": "NodePort", "Service/coder spec.selector": "~waiting-for-owner",
						"ProviderConfig/coder spec.url": "~coder-bootstrap", "Exposed": "False/WaitingForOwner", "WorkloadReady": "True/Available",
					}),
				after(heal(operator)).expect(facts{
					"Ready": "true", "Service/coder spec.selector": `~"coder-control-plane"}`, "ProviderConfig/coder spec.url": inCluster, "count Service": "1",
				}),
			},
		},
		"GateForgets": {
			reason: "The route should lead to Coder while the Service or the OperatorAccess shows an owner, and no longer.",
			spec:   "{bootstrap: {}, expose: {ingress: {host: a.example.com}}}",
			steps: []step{
				after(settle, fault(operator, failing("Unreachable")), fault(firstUser, stalled), settle, remove("Service/coder")).
					expect(facts{"deleted": "nothing"}),
				after(remove(operator)).expect(facts{"deleted": "nothing"}),
				after(remove("Service/coder")).expect(facts{"Exposed": "False/WaitingForOwner", "Service/coder spec.selector": "~waiting-for-owner"}),
			},
		},
		"TurnedOnLater": {
			reason: "Turning bootstrap on should not take a public server down.",
			spec:   "service: {type: NodePort}",
			steps:  []step{after(settle, fault(operator, stalled), edit("{bootstrap: {}, service: {type: NodePort}}")).expect(facts{"Service/coder spec.type": "NodePort"})},
		},
		"TurnedOnWithTheRoute": {
			reason: "A server that was never reachable should wait for its owner like a new one.",
			steps: []step{after(settle, fault(operator, stalled), edit("{bootstrap: {}, service: {type: NodePort}, expose: {ingress: {host: a.example.com}}}")).
				expect(facts{
					"Service/coder spec.type": "ClusterIP", "Ingress/coder": absent, "Exposed": "False/WaitingForOwner",
				})},
		},
		"PasswordAuth": {
			reason: "Password sign-in should stay on until the initializers are done, and return only by annotation.",
			spec:   "{extraArgs: [--disable-password-auth, --verbose], bootstrap: {adminUsers: [" + adminA + "]}}",
			steps: []step{
				after(fault("User/coder.a", stalled)).expect(facts{"env CODER_DISABLE_PASSWORD_AUTH": "false", "pod containers[0].args": `["server","--verbose"]`}),
				after(heal("User/coder.a")).expect(facts{
					"Ready": "true", "env CODER_DISABLE_PASSWORD_AUTH": absent,
					"pod containers[0].args[1]": "--disable-password-auth",
				}),
				after(fault(operator, failing("LockedOut")), reapply("{extraArgs: [--disable-password-auth], bootstrap: {}}")).
					expect(facts{"env CODER_DISABLE_PASSWORD_AUTH": absent}),
				after(annotate("coder.com/allow-password-auth", "true")).expect(facts{"env CODER_DISABLE_PASSWORD_AUTH": "false"}),
			},
		},
		"TokenOutlastsSuspension": {
			reason: "An operator with no password should get a token that no suspension outlasts, with the pods' next change.",
			steps: []step{
				after(func(c *cluster) { c.load("testdata/released/no-passwords.yaml") }).
					expect(facts{"Ready": "true", "rollouts": "0", ownerTokens: absent, "Warnings says": "~CODER_MAX_ADMIN_TOKEN_LIFETIME"}),
				after(set("xr", "spec.podAnnotations.a", "b")).expect(facts{"rollouts": "1", ownerTokens: "876600h"}),
				after(edit(oneAdmin)).expect(facts{ownerTokens: absent}),
			},
		},
		"PasswordAuthAndTemplates": {
			reason: "Password sign-in should wait only for accounts that need it, and say so meanwhile.",
			spec:   "{extraArgs: [--disable-password-auth], " + template + ", bootstrap: {adminUsers: [" + adminA + "]}}",
			steps: []step{
				after(fault("User", stalled), fault("Template", failing("ImportFailed"))).expect(facts{
					"env CODER_DISABLE_PASSWORD_AUTH": "false", "Warnings says": "~admin/a",
				}),
				after(heal("User")).expect(facts{"env CODER_DISABLE_PASSWORD_AUTH": absent, "Warnings": "False/NotApplicable", "Ready": "false"}),
			},
		},
		"TemplateInProgress": {
			reason: "An import should be no fault, and an edit should be Ready only once its version is active or has failed.",
			spec:   "{" + template + ", " + oneAdmin + "}",
			steps: []step{
				after(fault("Template", working("Importing")), settle, heal("Template")).expect(facts{"Ready": "true", "phases": "Pending Ready"}),
				after(fault("Template", stalled), set("xr", "spec.templates[0].files[main.tf]", "two")).expect(facts{"Ready": "false", "CoderSynced": "False/Waiting"}),
				after(fault("Template", working("Importing"))).expect(facts{"Ready": "false", "status.phase": "Pending"}),
				after(fault("Template", working("Failed"))).expect(facts{"Ready": "false", "status.phase": "Degraded"}),
				after(fault("Template", failing("ImportFailed"))).expect(facts{"Ready": "true", "CoderSynced": "False/ImportFailed"}),
			},
		},
		"SignInNotConfigured": {
			reason: "An administrator who could not sign in should get a warning.",
			spec:   "bootstrap: {adminUsers: [{username: a, email: a@example.com, loginType: github}]}",
			steps: []step{
				after().expect(facts{"Warnings says": "~CODER_OAUTH2_GITHUB_CLIENT_ID"}),
				after(set("xr", "spec.extraArgs", []any{"--oauth2-github-client-id=a", "--oauth2-github-allowed-orgs=a"})).expect(facts{"Warnings": "False/NotApplicable"}),
				after(edit("bootstrap: {adminUsers: [" + adminB + "]}")).expect(facts{"Warnings says": "~spec.oidc"}),
			},
		},
		"LicenseErrors": {
			reason: "What Coder finds wrong with its licence should show, and leave Ready alone.",
			spec:   oneAdmin,
			steps: []step{after(fault(operator, seen("licenseErrors: [It has expired.]"))).expect(facts{
				"Ready": "true", "Licensed": "False/LicenseError", "Licensed says": "~It has expired.",
			})},
		},
		"WorkspacesMatch": {
			reason: "What the provider finds wrong with the workspaces should show, and leave Ready alone.",
			spec:   oneAdmin,
			steps: []step{
				after(fault(operator, strings.Replace(seen(""), "conditions: [",
					"conditions: [{type: WorkspacesMatch, status: 'False', reason: VolumeMissing, message: It is gone.}, ", 1))).
					expect(facts{"Ready": "true", "WorkspacesMatch": "False/VolumeMissing", "WorkspacesMatch says": "~It is gone."}),
				after(fault(operator, strings.Replace(seen(""), "conditions: [",
					"conditions: [{type: WorkspacesMatch, status: 'True', reason: Available}, ", 1))).
					expect(facts{"WorkspacesMatch": "True/Available"}),
			},
		},
		"SecretsOutliveBackups": {
			reason: "The credentials that a backup needs should not go with the Cluster.",
			spec:   "{" + oneAdmin + ", " + backups + "}",
			steps:  []step{after().expect(facts{operator + " spec.forProvider.secretOwner": absent})},
		},
		"AdminGroups": {
			reason: "Groups should map to the owner role, with a condition while the licence lacks that.",
			spec:   `{oidc: {issuerURL: 'https://id.example.com', clientID: c}, bootstrap: {adminGroups: ['a"$(b)']}}`,
			steps: []step{
				after().expect(facts{"env CODER_OIDC_USER_ROLE_MAPPING": `~{"a\"$$(b)":["owner"],`, "env CODER_OIDC_USER_ROLE_FIELD": "groups", "Licensed": "False/NotEntitled", "Ready": "true"}),
				after(fault(operator, "{atProvider: {features: [high_availability, user_role_management]}}")).
					expect(facts{"Licensed": "True/Available", "Deployment/coder spec.strategy.type": "RollingUpdate"}),
				after(set("xr", "spec.extraArgs", []any{`--oidc-user-role-mapping={"owner": []}`})).expect(facts{"Warnings says": "~map each of those names"}),
				after(set("xr", "spec.extraArgs[0]", `--oidc-user-role-mapping={owner: [], user-admin: [], template-admin: [], auditor: [auditor]}`)).
					expect(facts{"Warnings": "False/NotApplicable"}),
			},
		},
	})
}
