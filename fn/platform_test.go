package main

import (
	"strings"
	"testing"
)

func TestSettings(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"Merge": {
			reason: "The user should override maps by key, extraEnv by name and lists whole, also with false and 0.",
			spec:   "{replicas: 0, bootstrap: {enabled: false}, podLabels: {b: user}, extraEnv: [{name: B, value: user}], extraArgs: []}",
			steps: []step{after(settings(`defaults: {replicas: 3, bootstrap: {enabled: true}, podLabels: {a: team, b: team}, extraArgs: [--verbose],
				extraEnv: [{name: A, value: '${name}'}, {name: B, value: team}]}`)).expect(facts{
				"Deployment/coder spec.replicas": "0", "ProviderConfig/coder": absent, "env A": "${name}",
				"env B": "user", "pod containers[0].args": `["server"]`,
				"Deployment/coder spec.template.metadata.labels.a": "team", "Deployment/coder spec.template.metadata.labels.b": "user",
			})},
		},
		"ExtendsADefault": {
			reason: "A variable that refers to itself should keep the default in it.",
			spec:   "extraEnv: [{name: X, value: '$(X),b'}]",
			steps:  []step{after(settings("defaults: {extraEnv: [{name: X, value: a}]}")).expect(facts{"env X": "a,b"})},
		},
		"TurnedOff": {
			reason: "A user should be able to do without a default route or backup.",
			spec:   "{expose: {enabled: false}, database: {backup: {enabled: false}}}",
			steps: []step{after(settings("defaults: {expose: {ingress: {host: a.example.com}}, " + backups + "}")).expect(facts{
				"Ready": "true", "Ingress/coder": absent, "count ScheduledBackup": "0", "env CODER_ACCESS_URL": inCluster,
			})},
		},
		"LateSelector": {
			reason: "A selector that Crossplane ignores should get a warning.",
			spec:   "crossplane: {compositionRef: {name: a}, compositionSelector: {matchLabels: {profile: b}}}",
			steps: []step{
				after(put("{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: a, namespace: '', labels: {profile: a}}}")).
					expect(facts{"Warnings says": "~compositionSelector has no effect", "Ready": "true"}),
				after(set("xr", "spec.crossplane.compositionSelector.matchLabels.profile", "a")).expect(facts{"Warnings": "False/NotApplicable"}),
			},
		},
		"HostPattern": {
			reason: "A default host should be the user's own.",
			steps: []step{after(settings("clusterDomain: k8s.example, defaults: {expose: {ingress: {host: '{name}.{namespace}.example.com'}}}")).
				expect(facts{"Ingress/coder spec.rules[0].host": "coder.team.example.com", "status.url": "http://coder.team.svc.k8s.example"})},
		},
		"Alternatives": {
			reason: "A user who takes one side of a choice should lose the defaults of the other.",
			spec:   "{expose: {gateway: {host: a.example.com, parentRefs: [{name: g}]}}, " + oneAdmin + ", " + pinned + ", " + external + "}",
			steps: []step{after(ownDatabase, settings("warnWithoutBackup: true, defaults: {expose: {ingress: {host: b.example.com}}, database: {instances: 3}}")).
				expect(facts{
					"Ready": "true", "Ingress/coder": absent, "Cluster/coder-db": absent, "Warnings": absent,
				})},
		},
		"OwnURLOverDefaults": {
			reason: "A default for the composed database should not count as a second source.",
			spec:   "{" + pinned + ", extraEnv: [{name: CODER_PG_CONNECTION_URL, valueFrom: {secretKeyRef: {name: db, key: uri}}}]}",
			steps: []step{after(ownDatabase, settings("defaults: {database: {instances: 3}}")).expect(facts{
				"Ready": "true", "Cluster/coder-db": absent,
			})},
		},
		"LowerDefaultSize": {
			reason: "A lower default should not break the volumes that exist.",
			steps: []step{after(settle, settings("warnWithoutBackup: true, defaults: {database: {storage: {size: 1Gi}}}")).
				expect(facts{"Cluster/coder-db spec.storage.size": "5Gi", "Warnings says": "~no backup"})},
		},
		"ResourcesGiveWay": {
			reason: "A default should give way to the user's request or limit, since the API server would refuse the pair.",
			spec:   "{resources: {requests: {memory: 8Gi}, limits: {cpu: 1}}, database: {resources: {requests: {memory: 4Gi}}}}",
			steps: []step{after(settings(`defaults: {resources: {requests: {cpu: 2, memory: 1Gi}, limits: {memory: 4Gi, ephemeral-storage: 1Gi}},
				database: {resources: {limits: {memory: 2Gi}}}}`)).expect(facts{
				"pod containers[0].resources":     `{"limits":{"cpu":"1","ephemeral-storage":"1Gi","memory":"8Gi"},"requests":{"cpu":"1","memory":"8Gi"}}`,
				"Cluster/coder-db spec.resources": `{"limits":{"memory":"4Gi"},"requests":{"memory":"4Gi"}}`,
			})},
		},
		"Mistakes": {
			reason: "A mistake in Settings should be an error that names it, even where this user overrides it.",
			spec:   "replicas: 1",
			steps: []step{
				after(settings("default: {}")).expect(facts{"Fatal": `~unknown field "default"`, "SpecValid": "False/InvalidSettings"}),
				after(settings("defaults: {database: {instance: 3}}")).expect(facts{"Fatal": `~unknown field "database.instance"`}),
				after(settings("defaults: {replicas: many}")).expect(facts{"Fatal": "~replicas"}),
			},
		},
	})
}

func TestPolicy(t *testing.T) {
	const rules = `{imagePrefixes: [ghcr.io/coder, registry.example.com], serviceTypes: [ClusterIP], hostSuffixes: ['{namespace}.example.com'], maxReplicas: 2,
		maxDatabaseInstances: 2, maxStorage: 10Gi, extraRules: [{apiGroups: [''], resources: [services], verbs: [get, list]}]}`
	// Each spec, and the start of its refusal.
	breaches := map[string]string{
		"image: ghcr.io/coder-other/coder:v9.0.0":                                         "spec.image: the rule imagePrefixes",
		"database: {imageName: 'postgres:17'}":                                            "spec.database.imageName: the rule imagePrefixes",
		"service: {type: NodePort}":                                                       "spec.service.type: the rule serviceTypes",
		"accessURL: https://otherteam.example.com":                                        "spec.accessURL: the rule hostSuffixes",
		"extraArgs: ['--access-url=https://a.example.org']":                               "spec.extraArgs: CODER_ACCESS_URL: the rule hostSuffixes",
		"wildcardAccessURL: '*-team.example.com'":                                         "spec.wildcardAccessURL: the rule hostSuffixes",
		"{accessURL: 'https://team.example.com', expose: {ingress: {host: example.com}}}": "spec.expose.ingress.host: the rule hostSuffixes",
		"extraEnv: [{name: H, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: CODER_ACCESS_URL, value: 'https://$(H).team.example.com'}]": "spec.extraEnv: CODER_ACCESS_URL: the rule hostSuffixes",

		"database: {instances: 3}":          "spec.database.instances: the rule maxDatabaseInstances",
		"database: {storage: {size: 11Gi}}": "spec.database.storage.size: the rule maxStorage",
		"rbac: {extraRules: [{apiGroups: [''], resources: [services], verbs: ['*']}]}": "spec.rbac.extraRules[0]: the rule extraRules",
	}
	const extraRule = "rbac: {extraRules: [{apiGroups: [''], resources: [services], verbs: [get]}]}"
	stories := map[string]story{
		"Within": {
			reason: "What the rules allow should pass.",
			spec:   "{replicas: 2, expose: {ingress: {host: team.example.com, wildcardHost: '*.team.example.com'}}, " + extraRule + "}",
			steps:  []step{after(policy(rules)).expect(facts{"Ready": "true", "Role/coder-workspace-perms rules[3].resources": `["services"]`})},
		},
		"None": {
			reason: "With no policy there should be no extra rules.",
			spec:   extraRule,
			steps:  []step{after().expect(facts{"Fatal": "~the rule extraRules"})},
		},
		"ThroughSettings": {
			reason: "A Composition should be no way around a rule.",
			steps:  []step{after(policy(rules), settings("defaults: {replicas: 3}")).expect(facts{"Fatal": "~the rule maxReplicas"})},
		},
		"MisspeltLater": {
			reason: "A spec that has passed should go on being repaired, and keep its rights. An edit should not pass.",
			spec:   extraRule,
			steps: []step{
				after(policy(rules), settle, policy("{maxReplica: 1}"), remove("Service/coder")).expect(facts{
					"Ready": "true", "Service/coder": "exists", "Warnings says": "~maxReplica", "Role/coder-workspace-perms rules[3].resources": `["services"]`,
				}),
				after(settings("defaults: {replicas: 3}")).expect(facts{"Fatal": "~InvalidPolicy"}),
				after(settings("defaults: {}"), edit("{replicas: 3, "+extraRule+"}")).expect(facts{"Fatal": "~InvalidPolicy"}),
				after(edit(extraRule)).expect(facts{"Ready": "true"}),
				after(remove("Role/coder-workspace-perms")).expect(facts{"Fatal": "~InvalidPolicy"}),
			},
		},
		"Misspelt": {
			reason: "A rule that isn't understood should let nothing new pass.",
			steps:  []step{after(policy("{maxReplica: 1}")).expect(facts{"Fatal": `~unknown field "maxReplica"`, "SpecValid": "False/InvalidPolicy"})},
		},
	}
	for spec, refusal := range breaches {
		stories[spec] = story{
			reason: "A breach should be refused with the rule's name, and leave what runs alone.",
			steps: []step{after(policy(rules), settle, edit(spec)).expect(facts{
				"Fatal": "~PolicyViolation: " + refusal, "rollouts": "1", "deleted": "nothing",
			})},
		}
	}
	tell(t, controlPlane, stories)
}

func TestRefusals(t *testing.T) {
	// By kind: each spec, and the field that its refusal must name.
	cases := map[string]map[string]string{
		controlPlane: {
			"imagee: x":                        `spec: unknown field "imagee"`,
			"replicas: two":                    `field "replicas" must be a whole number`,
			"replicas: -1":                     "spec.replicas",
			"service: {port: 70000}":           "spec.service.port",
			"service: {port: 0}":               "spec.service.port",
			"service: {type: ExternalName}":    "spec.service.type",
			"wildcardAccessURL: 'https://*.a'": "spec.wildcardAccessURL",
			"envUseClusterAccessURL: false":    "spec.envUseClusterAccessURL",
			"expose: {ingress: {}}":            "spec.expose.ingress.host",
			"expose: {gateway: {host: a}}":     "spec.expose.gateway.parentRefs",
			"envFrom: [{prefix: A}]":           "spec.envFrom: give each entry either secretRef or configMapRef",
			"podLabels: {a: 'b c'}":            "spec.podLabels",
			"annotations: {coder.com/x: z}":    "spec.annotations",
			"oidc: {clientID: c}":              "spec.oidc.issuerURL",
			"licenseSecretRef: {name: l}":      "spec.licenseSecretRef",
			template:                           "spec.templates",
			"bootstrap: {adminGroups: [a]}":    "spec.bootstrap.adminGroups",
			"rbac: {workspaceNamespaces: [a]}": "CoderWorkspaceAccess",

			"image: v2.31.0":                                                        "ghcr.io/coder/coder:v2.31.0",
			"database: {imageName: '17.2'}":                                         "spec.database.imageName: is only a tag",
			"resources: {requests: {cpu: 2}, limits: {cpu: 1}}":                     "spec.resources.requests.cpu: 2 is above the limit of 1",
			"database: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}":         "spec.database.resources.requests.cpu",
			"initContainers: [{resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]": "spec.initContainers[0].resources.requests.cpu",
			"extraArgs: ['--wildcard-access-url=https://*.a.test']":                 "CODER_WILDCARD_ACCESS_URL: must start with *",

			"resources: {limits: {cpu: '1e-300'}}":                                                                                        "spec.resources.limits.cpu",
			"database: {resources: {requests: {cpu: '1E+300'}}}":                                                                          "spec.database.resources.requests.cpu",
			"volumes: [{name: v, emptyDir: {sizeLimit: '" + strings.Repeat("9", 65) + "'}}]":                                              "spec.volumes[0].emptyDir.sizeLimit",
			"extraEnv: [{name: A, valueFrom: {resourceFieldRef: {divisor: '1e-300'}}}]":                                                   "spec.extraEnv[0].valueFrom.resourceFieldRef.divisor",
			"resources: {limits: {'': '1e-300'}}":                                                                                         "spec.resources.limits.:",
			`resources: {limits: {"a\nb": '1e-300'}}`:                                                                                     "spec.resources.limits.a",
			"extraEnv: [{name: H, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: CODER_ACCESS_URL, value: 'https://$(H)@a'}]": "a reference before the @",
			"volumeMounts: [{name: v, mountPath: /v}]":                                                                                    "spec.volumeMounts[0].name",
			"extraEnv: [{name: CODER_ACCESS_URL, value: a.example.com}]":                                                                  "spec.extraEnv: CODER_ACCESS_URL",
			"database: {instances: 2, external: {urlSecretRef: {name: db}}}":                                                              "two database sources",
			"{extraArgs: ['--postgres-url=postgres://a'], " + external + "}":                                                              "two database sources",
			"database: {backup: {}}":                                                                                                      "spec.database.backup",
			"database: {backup: {schedule: '61 * * * *', volumeSnapshot: {}}}":                                                            "spec.database.backup.schedule",
			"bootstrap: {adminUsers: [" + adminA + ", {username: a, email: other@example.com}]}":                                          "spec.bootstrap.adminUsers[1]",
			"bootstrap: {adminGroups: [a], adminUsers: [" + adminB + "]}":                                                                 "spec.bootstrap: Coder takes the roles of OIDC users from adminGroups alone",
			"{externalAuth: [{id: a, type: t, clientID: c}], extraEnv: [" + otherAuthEntry + "]}":                                         "spec.externalAuth[0]",
		},
		"WorkspaceProxy": {
			"derpOnly: true": "exactly one of",
			"{" + directToken + ", " + proxyBootstrap + "}": "exactly one of",
			"proxySessionTokenSecretRef: {name: t}":         "spec.primaryAccessURL",
		},
		"CoderProvisioner": {
			"tags: {a: b}": "exactly one of",
			"{coderURL: 'https://a', extraArgs: ['--tag=a=b']}": "spec.tags",
		},
		"CoderWorkspaceAccess": {"": "exactly one of"},
	}
	for kind, specs := range cases {
		stories := map[string]story{}
		for spec, field := range specs {
			stories[kind+"/"+field+"/"+spec[:min(len(spec), 24)]] = story{
				reason: "The function should refuse, by name, what no schema stopped.",
				spec:   spec,
				steps:  []step{after().expect(facts{"Fatal": "~" + field, "SpecValid": "False/InvalidSpec", "SpecValid says": "~" + field})},
			}
		}
		tell(t, kind, stories)
	}
}

const otherAuthEntry = "{name: CODER_EXTERNAL_AUTH_0_ID, value: other}"
