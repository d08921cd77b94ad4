package main

import "testing"

const (
	firstUser = "FirstUser/coder-first-user"
	ingress   = "expose: {ingress: {host: a.example.com}}"
	balanced  = "accessURL: 'https://a.example.com', service: {type: LoadBalancer}"
)

// ownerless is the status of a FirstUser whose Coder has not been set up.
var ownerless = "{atProvider: {exists: false}, observedGeneration: $generation, " + unreadyCondition("NotFound") + "}"

func TestPublishingWithoutBootstrap(t *testing.T) {
	released := func(c *cluster) { c.load("testdata/released/published.yaml") }
	tell(t, controlPlane, map[string]story{
		"New": {
			reason: "A Coder that a person sets up should be closed until they have, and say how.",
			spec:   "{service: {type: NodePort}, " + ingress + "}",
			steps: []step{
				after(fault(firstUser, ownerless)).expect(facts{
					"Ready": "false", "Ingress/coder": absent, "Service/coder spec.type": "ClusterIP", "WorkloadReady": "True/Available",
					"Exposed": "False/WaitingForOwner", "Exposed says": "~kubectl -n team port-forward deployment/coder",
				}),
				after(heal(firstUser)).expect(facts{
					"Ready": "true", "Ingress/coder": "exists", "Service/coder spec.type": "NodePort", "rollouts": "1", "ProviderConfig/coder": absent,
				}),
				after(fault(firstUser, failing("Unreachable"))).expect(facts{"Ready": "true", "Ingress/coder": "exists"}),
			},
		},
		"OptOut": {
			reason: "One field should publish it as it is, and taking that back should close it.",
			spec:   "{publishWithoutOwner: true, " + ingress + "}",
			steps: []step{
				after(fault(firstUser, ownerless)).expect(facts{"Ready": "true", "Ingress/coder": "exists", firstUser: absent}),
				after(edit(ingress)).expect(facts{"Ready": "false", "Service/coder spec.selector": "~waiting-for-owner"}),
			},
		},
		"CannotAsk": {
			reason: "It should stay closed if nobody can tell, and say why.",
			spec:   ingress,
			steps: []step{after(fault(firstUser, failing("Unreachable"))).expect(facts{
				"Ingress/coder": absent, "Exposed says": "~it is Unreachable",
			})},
		},
		"Released": {
			reason: "What an earlier release published should be closed only once Coder says that it has no owner.",
			steps: []step{
				after(released, fault(firstUser, stalled)).expect(facts{"Ready": "true", "phases": "Ready", "rollouts": "0", firstUser: "exists"}),
				after(fault(firstUser, failing("Unreachable"))).expect(facts{"Ready": "true", "Warnings says": "~can't ask it whether it has an owner"}),
				after(fault(firstUser, ownerless)).expect(facts{
					"Ready": "false", "Ingress/coder": "exists", "Service/coder spec.selector": "~waiting-for-owner", "rollouts": "0",
					"ProviderConfig/coder-first-user spec.url": "~coder-bootstrap",
				}),
				after(heal(firstUser)).expect(facts{"Ready": "true", "Service/coder spec.selector": `~"coder-control-plane"}`, "rollouts": "0"}),
			},
		},
		"Move": {
			reason: "The answer about one database should not open another.",
			spec:   ingress,
			steps: []step{after(settle, remove("Cluster/coder-db"), settle, confirm, fault(firstUser, stalled)).expect(facts{
				"Exposed": "False/WaitingForOwner", "Service/coder spec.selector": "~waiting-for-owner", "deleted": "~" + firstUser,
			})},
		},
		"LockedOutOperator": {
			reason: "An owner should open it, even if the operator can't sign in.",
			spec:   "{bootstrap: {}, " + ingress + "}",
			steps:  []step{after(fault(operator, failing("LockedOut"))).expect(facts{"Ready": "false", "Ingress/coder": "exists"})},
		},
	})
}

func TestSignOn(t *testing.T) {
	const (
		signups = "env CODER_OIDC_ALLOW_SIGNUPS"
		google  = "oidc: {issuerURL: 'https://accounts.google.com', clientID: c"
		entra   = "oidc: {issuerURL: 'https://login.microsoftonline.com/a-tenant/v2.0', clientID: c"
		image   = "pod containers[0].image"
	)
	tell(t, controlPlane, map[string]story{
		"PublicIssuer": {
			reason: "The world should not sign up unless someone says so.",
			spec:   google + "}",
			steps: []step{
				after().expect(facts{"Ready": "false", signups: "false", "SignOnReady": "False/SignupsUnrestricted", "SignOnReady says": "~spec.oidc.emailDomains"}),
				after(edit(google + ", emailDomains: [example.com]}")).expect(facts{"Ready": "true", signups: absent, "SignOnReady": "True/NotApplicable"}),
				after(edit(google + ", allowSignups: true}")).expect(facts{"Ready": "true", signups: "true"}),
			},
		},
		"StillOpen": {
			reason: "It should not claim that sign-ups are off while a pod from before serves.",
			steps: []step{after(func(c *cluster) { c.load("testdata/released/public-issuer.yaml") }, successorFails).
				expect(facts{"SignOnReady says": "~may still be open"})},
		},
		"ByVariable": {
			reason: "The cure should be one that this spec can take.",
			spec:   "extraEnv: [{name: CODER_OIDC_ISSUER_URL, value: 'https://gitlab.com'}]",
			steps:  []step{after().expect(facts{"SignOnReady says": "~set CODER_OIDC_EMAIL_DOMAIN or CODER_OIDC_ALLOW_SIGNUPS where"})},
		},
		"EntraInstall": {
			reason: "A Coder that nobody can sign in to should not be Ready.",
			spec:   entra + "}",
			steps: []step{
				after().expect(facts{"Ready": "false", "SignOnReady": "False/EmailUnverified", "status.phase": "Degraded"}),
				after(edit(entra + ", ignoreEmailVerified: false}")).expect(facts{"Ready": "true"}),
			},
		},
		"EntraUpgrade": {
			reason: "An upgrade that would lock everyone out should wait for a decision.",
			spec:   "{image: 'coder:v2.30.0', rollout: {preflight: false}, " + backups + ", " + entra + "}}",
			steps: []step{
				after().expect(facts{"Ready": "true"}),
				after(set("xr", "spec.image", "coder:v2.34.18")).expect(facts{
					"Ready": "false", image: "coder:v2.30.0", "rollouts": "1", "WorkloadReady says": "~spec.oidc.ignoreEmailVerified",
					"Upgrading": "True/EmailUnverified", "count Backup": "1",
				}),
				after(set("xr", "spec.oidc.ignoreEmailVerified", true)).expect(facts{"Ready": "true", image: "coder:v2.34.18"}),
			},
		},
	})
}

func TestAccessIsTakenAwayAtOnce(t *testing.T) {
	const (
		admins        = "bootstrap: {adminUsers: [" + adminA + "]}"
		missingSecret = "extraEnv: [{name: A, valueFrom: {secretKeyRef: {name: missing, key: a}}}]"
		missingSource = "envFrom: [{secretRef: {name: missing}}]"
		before        = "{" + balanced + ", " + ingress + ", " + admins + "}"
	)
	stories := map[string]story{}
	for name, hold := range map[string]string{"MissingSecret": missingSecret, "MissingSettings": missingSource, "OtherDatabase": external} {
		stories[name] = story{
			reason: "An edit that is held should still take a route, a load balancer and an owner's role away.",
			spec:   before,
			steps: []step{
				after(ownDatabase, settle, fault("User", stalled), edit("{accessURL: 'https://a.example.com', service: {port: 81}, bootstrap: {}, "+hold+"}")).expect(facts{
					"Ready": "false", "rollouts": "1", "Ingress/coder": absent, "Service/coder spec.type": "ClusterIP",
					"Service/coder spec.ports": `~"port":80,`, "User/coder.a spec.forProvider.roles": "[]",
				}),
				after(heal("User"), edit(before)).expect(facts{"Ingress/coder": "exists", "Service/coder spec.type": "LoadBalancer", "rollouts": "1"}),
			},
		}
	}
	const ranges = "Service/coder spec.loadBalancerSourceRanges"
	withRanges := func(list string) string {
		return "{accessURL: 'https://a.example.com', service: {type: LoadBalancer, loadBalancerSourceRanges: [" + list + "]}, " + missingSecret + "}"
	}
	stories["SourceRanges"] = story{
		reason: "Fewer clients should be let in at once, and more only with the rest of the edit.",
		spec:   "{" + balanced + "}",
		steps: []step{
			after(settle, edit(withRanges("192.0.2.0/24"))).expect(facts{ranges: `["192.0.2.0/24"]`}),
			after(edit(withRanges("192.0.2.0/24, 198.51.100.0/24"))).expect(facts{ranges: `["192.0.2.0/24"]`}),
		},
	}
	stories["Refused"] = story{
		reason: "A refusal should say what it leaves open, and nothing about what the spec keeps.",
		spec:   before,
		steps: []step{
			after(settle, fault("User", seen("roles: [owner]")), settle, edit("{bootstrap: {}, oidc: {}}")).expect(facts{
				"Ingress/coder": "exists", "Fatal": "~spec.oidc",
				"SpecValid says": `~is still open: Ingress "coder" still routes traffic, Service "coder" is still a LoadBalancer, "A" is still an owner.`,
			}),
			after(edit("{" + balanced + ", " + admins + ", oidc: {}}")).expect(facts{"Fatal": `~is still open: Ingress "coder" still routes traffic.`}),
			after(edit("{replicas: many}")).expect(facts{"Fatal": "~is still open: any route"}),
		},
	}
	tell(t, controlPlane, stories)

	const proxy = "primaryAccessURL: 'https://main.example.com', proxySessionTokenSecretRef: {name: token}"
	tell(t, "WorkspaceProxy", map[string]story{"Proxy": {
		reason: "The same should hold for a proxy.",
		spec:   "{" + proxy + ", " + ingress + "}",
		steps: []step{
			after(put(secret("token", "token", canary)), settle, edit("{}")).expect(facts{"Fatal": `~Ingress "wsproxy-coder" still routes traffic`}),
			after(edit("{" + proxy + ", " + missingSource + "}")).expect(facts{"deleted": "Ingress/wsproxy-coder", "rollouts": "1"}),
		},
	}})
}
