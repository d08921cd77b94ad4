package main

import (
	"strings"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// variables writes spec.extraEnv, given NAME=VALUE for each of Coder's without its prefix.
func variables(pairs ...string) string {
	var all []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		all = append(all, "{name: CODER_"+name+", value: '"+value+"'}")
	}
	return "extraEnv: [" + strings.Join(all, ", ") + "]"
}

// TestMistakes gives the function a new composite with one mistake, or with something that only looks like one. The
// rules for a pod that the API server has too are tested against that, in the package workload.
func TestMistakes(t *testing.T) {
	const (
		sso       = "oidc: {issuerURL: 'https://sso.example.com', clientID: a"
		ingress   = "expose: {ingress: {host: a.example.com"
		gateway   = "expose: {gateway: {host: a.example.com, "
		listen    = gateway + "listenerSet: {parentRef: {name: a}, listeners: "
		store     = "database: {backup: {objectStore: {destinationPath: "
		schedule  = "database: {backup: {volumeSnapshot: {}, schedule: "
		service   = "externalAuth: [{clientID: a, "
		ownGitHub = service + "id: a, type: github, authURL: 'https://a.example.com/a', tokenURL: 'https://a.example.com/t'"
		admin     = "bootstrap: {adminUsers: [{username: "
		template  = admin + "a, email: a@example.com}]}, templates: [{name: a, "
		sidecar   = "initContainers: [{name: a, image: a, restartPolicy: Always}]"
		joined    = "controlPlaneRef: {name: a}, "
	)
	// A row says "refuses" or "warns", and how the message starts after "spec.". It is empty if all is well.
	kinds := map[string]map[string]string{controlPlane: {
		"resources: {limits: {memory: 512m}}":               "refuses resources.limits.memory",
		"resources: {limits: {memory: 4096}}":               "refuses resources.limits.memory",
		"resources: {requests: {memory: 512m}}":             "warns resources.requests.memory",
		"resources: {limits: {memory: 512Gi}}":              "warns resources.limits.memory",
		"resources: {requests: {cpu: 500Mi}}":               "refuses resources.requests.cpu",
		"resources: {requests: {cpu: 500}}":                 "warns resources.requests.cpu",
		"resources: {limits: {cpu: 2m}}":                    "warns resources.limits.cpu",
		"resources: {requests: {cpu: 1m, memory: 64Gi}}":    "",
		"volumes: [{name: a, emptyDir: {sizeLimit: 500m}}]": "warns volumes[0].emptyDir.sizeLimit",
		"volumes: [{name: a, emptyDir: {medium: memory}}]":  "refuses volumes[0].emptyDir.medium",

		"volumes: [{name: a, secret: {secretName: a, defaultMode: 400}}]":                             "warns volumes[0].secret.defaultMode",
		"image: 'https://ghcr.io/coder/coder:v2.34.18'":                                               "refuses image",
		"image: 'ghcr.io/coder/coder:2.34.18'":                                                        "warns image",
		"image: 'registry.example.com:5000/a/coder:v2.34.18'":                                         "",
		"securityContext: {runAsUser: 0}, podSecurityContext: {runAsNonRoot: true}":                   "refuses securityContext",
		"initContainers: [{name: a, image: a, command: ['echo a']}]":                                  "warns initContainers[0].command",
		"serviceAccount: {name: a, disableCreate: true, annotations: {a: b}}":                         "warns serviceAccount.annotations",
		"initContainers: [{name: a, image: a, restartPolicy: always}]":                                "warns initContainers[0].restartPolicy",
		"metrics: {serviceMonitor: {}}":                                                               "warns metrics.serviceMonitor",
		"metrics: {enabled: false, serviceMonitor: {}}":                                               "",
		"topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}]": "warns topologySpreadConstraints[0]",

		"accessURL: 'http://localhost:8080'":                            "",
		"accessURL: 'http://localhost:8080', service: {type: NodePort}": "warns accessURL: sends",
		"accessURL: 'https://a.example.com:84430'":                      "refuses accessURL",
		"accessURL: 'https://A.example.com', " + ingress + "}}":         "",
		"accessURL: 'https://b.example.com', " + ingress + "}}":         "warns accessURL: the route",
		"accessURL: 'http://a.example.com', " + ingress + ", tls: {}}}": "warns accessURL: is plain",

		"wildcardAccessURL: '*-a.example.com', " + ingress + ", wildcardHost: '*.example.com'}}":   "",
		"wildcardAccessURL: '*.b.example.com', " + ingress + ", wildcardHost: '*.a.example.com'}}": "warns wildcardAccessURL",
		"accessURL: 'http://a.example.com', " + variables("SECURE_AUTH_COOKIE=true"):               "warns extraEnv: CODER_SECURE",

		variables("HTTP_ADDRESS=127.0.0.1:3000"):            "warns extraEnv: CODER_HTTP_ADDRESS",
		variables("HTTP_ADDRESS=0.0.0.0:3000"):              "",
		variables("TLS_ENABLE=true", "TLS_CERT_FILE=/a"):    "refuses extraEnv",
		"readinessProbe: {initialDelaySeconds: 5000}":       "warns readinessProbe",
		"service: {type: NodePort, httpNodePort: 8080}":     "warns service.httpNodePort: most",
		"service: {httpNodePort: 30080}":                    "warns service.httpNodePort: has no effect",
		"service: {loadBalancerSourceRanges: [10.0.0.0/8]}": "warns service.loadBalancerSourceRanges",

		"service: {type: NodePort, httpNodePort: 30080, httpsNodePort: 30080}, tls: {issuerRef: {name: a}}": "refuses service.httpsNodePort",
		"service: {type: LoadBalancer, loadBalancerIP: 192.0.2.1/32}":                                       "warns service.loadBalancerIP",
		"service: {type: LoadBalancer, loadBalancerClass: 'a b'}":                                           "refuses service.loadBalancerClass",

		"expose: {ingress: {host: 192.0.2.1}}":                                                   "refuses expose.ingress.host",
		ingress + ", tls: {issuerRef: {name: a, kind: clusterissuer}}}}":                         "refuses expose.ingress.tls.issuerRef.kind",
		"tls: {issuerRef: {name: a, group: cert-manager.io/v1}}":                                 "refuses tls.issuerRef.group",
		"tls: {issuerRef: {name: a, group: example.com, kind: OtherIssuer}}":                     "",
		ingress + ", annotations: {cert-manager.io/cluster-issuer: a}}}":                         "warns expose.ingress.annotations",
		ingress + ", className: a, annotations: {kubernetes.io/ingress.class: b}}}":              "warns expose.ingress.className",
		gateway + "parentRefs: [{name: a, namespace: Infra}]}}":                                  "refuses expose.gateway.parentRefs[0].namespace",
		gateway + "parentRefs: [{name: a}, {name: a}]}}":                                         "refuses expose.gateway.parentRefs[1]",
		listen + "[{name: a, port: 443, protocol: HTTP}]}}}":                                     "warns expose.gateway.listenerSet.listeners[0]",
		listen + "[{name: a, port: 80, protocol: HTTP}, {name: b, port: 80, protocol: HTTP}]}}}": "refuses expose.gateway.listenerSet.listeners[1]",

		"database: {imageName: 'example.com/postgresql:latest'}":        "refuses database.imageName: CloudNativePG reads",
		"database: {imageName: 'example.com:5000/postgresql'}":          "refuses database.imageName: CloudNativePG reads",
		"database: {imageName: 'example.com/postgresql:12'}":            "refuses database.imageName: CloudNativePG doesn't",
		"database: {imageName: 'example.com/postgresql:17.6-standard'}": "",
		"database: {imageName: 'postgres:17'}":                          "warns database.imageName",
		"database: {storage: {size: 20Mi}}":                             "warns database.storage.size",
		"database: {resources: {limits: {memory: 1024}}}":               "refuses database.resources.limits.memory",
		"database: {tolerations: [{key: a, operator: exists}]}":         "refuses database.tolerations[0].operator",

		"database: {parameters: {shared_buffers: 1GB}, resources: {requests: {memory: 512Mi}}}":   "refuses database.parameters.shared_buffers",
		"database: {parameters: {shared_buffers: 512MB}, resources: {requests: {memory: 512Mi}}}": "",
		"database: {parameters: {shared_buffers: 1GB}, resources: {limits: {memory: 512Mi}}}":     "warns database.parameters.shared_buffers",
		"database: {parameters: {max_wal_size: 2GB}, walStorage: {size: 2Gi}}":                    "refuses database.parameters.max_wal_size",
		"database: {parameters: {wal_log_hints: 'off'}, instances: 2}":                            "refuses database.parameters.wal_log_hints",
		"database: {parameters: {work_mem: '64 MB', statement_timeout: 5min, jit: 'off'}}":        "",

		"database: {parameters: {max_conections: '1'}}":               "warns database.parameters.max_conections",
		"database: {parameters: {TimeZone: UTC, log_duration: 'on'}}": "",
		"image: 'coder:v2.34.18@sha256:0123'":                         "warns image: its digest",
		"database: {parameters: {shared_buffers: 25%}}":               "refuses database.parameters.shared_buffers",
		"database: {parameters: {shared_buffers: auto}}":              "warns database.parameters.shared_buffers",
		"database: {parameters: {work_mem: 64Mi}}":                    "refuses database.parameters.work_mem",
		"database: {parameters: {statement_timeout: 5m}}":             "refuses database.parameters.statement_timeout",
		"database: {parameters: {max_connections: 1k}}":               "refuses database.parameters.max_connections",
		"database: {parameters: {min_wal_size: 1GB}}":                 "refuses database.parameters: min_wal_size",
		"database: {parameters: {wal_level: minimal}}":                "refuses database.parameters.wal_level",
		"database: {recovery: {controlPlaneRef: {name: coder}}}":      "refuses database.recovery.controlPlaneRef",

		schedule + "'0 2 30 2 *'}}": "refuses database.backup.schedule",
		schedule + "'* 2 * * *'}}":  "warns database.backup.schedule",
		schedule + "'0 2 29 2 *'}}": "",
		schedule + "'@hourly'}}":    "",

		store + "'s3://minio:9000/a'}}}":                                                               "refuses database.backup.objectStore.destinationPath",
		store + "'s3://key:hunter2@a/b'}}}":                                                            "refuses database.backup.objectStore.destinationPath",
		store + "'https://a.s3.amazonaws.com/b'}}}":                                                    "refuses database.backup.objectStore.destinationPath",
		store + "'https://minio.example.com/a'}}}":                                                     "warns database.backup.objectStore.destinationPath",
		store + "'https://a.blob.core.windows.net'}}}":                                                 "refuses database.backup.objectStore.destinationPath",
		store + "'https://a.blob.core.windows.net/b'}}}":                                               "",
		store + "'s3://a', region: eu-west-1a}}}":                                                      "warns database.backup.objectStore.region",
		store + "'s3://a', endpointURL: 'http://localhost:9000'}}}":                                    "warns database.backup.objectStore.endpointURL: a pod",
		store + "'s3://a', endpointURL: 'https://s3.example.com/a'}}}":                                 "warns database.backup.objectStore.endpointURL: ends",
		store + "'gs://a', endpointURL: 'https://s3.example.com'}}}":                                   "warns database.backup.objectStore.endpointURL: is for",
		"database: {recovery: {objectStore: {destinationPath: 's3://a/b', serverName: b}}}":            "warns database.recovery.objectStore.destinationPath",
		"database: {recovery: {objectStore: {destinationPath: 's3://a', serverName: b, backupID: c}}}": "warns database.recovery.objectStore.backupID",

		variables("PG_CONNECTION_URL=postgres://a:hunter2@localhost/a"):                  "warns extraEnv: CODER_PG_CONNECTION_URL",
		variables("PG_CONNECTION_URL=postgres://a:hunter2@localhost/a") + ", " + sidecar: "",
		variables("PG_CONNECTION_URL=postgres://a:hunter2@db/a?sslmode=required"):        "warns extraEnv: CODER_PG_CONNECTION_URL",

		sso + ", scopes: [email, groups]}":                         "refuses oidc.scopes",
		sso + ", scopes: ['openid email']}":                        "",
		sso + ", scopes: ['openid,email']}":                        "warns oidc.scopes",
		sso + "}, " + variables("OIDC_SCOPES=email"):               "refuses extraEnv: CODER_OIDC_SCOPES",
		sso + ", scopes: [a]}, " + variables("OIDC_SCOPES=openid"): "",
		sso + ", emailDomains: ['*.example.com']}":                 "warns oidc.emailDomains",
		sso + ", emailDomains: ['@example.com', example.org]}":     "",
		sso + "}, " + variables("OIDC_ALLOWED_GROUPS=a"):           "refuses extraEnv: CODER_OIDC_ALLOWED_GROUPS",
		sso + "}, " + variables("OIDC_USER_ROLE_MAPPING={}"):       "warns extraEnv: CODER_OIDC_USER_ROLE_MAPPING",
		sso + "}, " + variables("OIDC_GROUP_MAPPING={}"):           "warns extraEnv: CODER_OIDC_GROUP_MAPPING",

		sso + ", scopes: [openid, groups]}, " + variables("OIDC_ALLOWED_GROUPS=a"):                       "",
		sso + "}, " + variables("OIDC_ALLOWED_GROUPS=a", "CONFIG_PATH=/a"):                               "",
		sso + ", clientSecretRef: {name: a}}, " + variables("OIDC_CLIENT_KEY_FILE=/a"):                   "refuses extraEnv: CODER_OIDC_CLIENT_KEY_FILE",
		sso + ", emailDomains: [example.org]}, " + admin + "a, email: a@example.com, loginType: oidc}]}": "warns bootstrap.adminUsers[0].email",
		"oidc: {issuerURL: 'http://localhost:9000/main', clientID: a}":                                   "warns oidc.issuerURL",
		"oidc: {issuerURL: 'http://localhost:9000/main', clientID: a}, " + sidecar:                       "",
		"oidc: {issuerURL: 'https://a.example.com/.well-known/openid-configuration', clientID: a}":       "refuses oidc.issuerURL",
		"oidc: {issuerURL: 'https://a.example.com', clientID: 'a '}":                                     "warns oidc.clientID",
		variables("OIDC_CLIENT_ID=a"): "refuses extraEnv: CODER_OIDC_CLIENT_ID",
		variables("OIDC_CLIENT_ID=a") + ", envFrom: [{secretRef: {name: missing}}]": "",
		variables("OIDC_ISSUER_URL=https://a.example.com"):                          "warns extraEnv: CODER_OIDC_ISSUER_URL",

		variables("OAUTH2_GITHUB_CLIENT_ID=a"): "refuses extraEnv: CODER_OAUTH2_GITHUB_CLIENT_ID",
		variables("OAUTH2_GITHUB_CLIENT_ID=a", "OAUTH2_GITHUB_ALLOWED_ORGS=a", "OAUTH2_GITHUB_ALLOWED_TEAMS=a/b"):   "",
		variables("OAUTH2_GITHUB_CLIENT_ID=a", "OAUTH2_GITHUB_ALLOWED_ORGS=a", "OAUTH2_GITHUB_ALLOWED_TEAMS=b"):     "refuses extraEnv: CODER_OAUTH2_GITHUB_ALLOWED_TEAMS",
		variables("OAUTH2_GITHUB_CLIENT_ID=a", "OAUTH2_GITHUB_ALLOWED_ORGS=a", "OAUTH2_GITHUB_ALLOW_EVERYONE=true"): "refuses extraEnv: CODER_OAUTH2_GITHUB_ALLOW_EVERYONE",
		variables("SESSION_DURATION=720h"):                                        "refuses extraEnv: CODER_SESSION_DURATION",
		variables("SESSION_DURATION=720h", "DEFAULT_OAUTH_REFRESH_LIFETIME=721h"): "",

		ownGitHub + "}]": "refuses externalAuth[0].validateURL",
		ownGitHub + ", validateURL: 'https://a.example.com/v'}]":           "warns externalAuth[0].regex",
		ownGitHub + ", validateURL: 'https://a.example.com/v', regex: a}]": "",

		variables("EMAIL_SMARTHOST=a.example.com"):     "refuses extraEnv: CODER_EMAIL_SMARTHOST",
		variables("EMAIL_SMARTHOST=a.example.com:587"): "",

		"replicas: 2, " + variables("PG_CONN_MAX_OPEN=60"):                                       "warns extraEnv: CODER_PG_CONN_MAX_OPEN",
		"database: {parameters: {max_connections: '300'}}, " + variables("PG_CONN_MAX_OPEN=200"): "",

		ingress + ", annotations: {nginx.ingress.kubernetes.io/backend-protocol: HTTPS}}}":           "warns expose.ingress.annotations",
		"serviceAccount: {annotations: {eks.amazonaws.com/role-arn: a}}, " + store + "'s3://a/b'}}}": "warns serviceAccount.annotations",
		"volumes: [{name: a, configMap: {name: a, optional: true}}]":                                 "warns volumes[0]: is mounted nowhere",

		"database: {parameters: {shared_buffers: '32768'}, resources: {requests: {memory: 2Gi}}}": "refuses database.parameters.shared_buffers: has no unit",

		service + "id: new, type: github}]":                                 "refuses externalAuth[0].id",
		service + "id: a, type: github, regex: '*.example.com'}]":           "refuses externalAuth[0].regex",
		service + "id: a, type: GitHub, regex: 'github.com/a'}]":            "",
		service + "id: a, type: git-hub}]":                                  "warns externalAuth[0].type",
		service + "id: a, type: github, authURL: 'https://a.example.com'}]": "warns externalAuth[0].tokenURL",

		admin + "create, email: a@example.com}]}":                  "refuses bootstrap.adminUsers[0].username",
		admin + "a, email: admin@localhost}]}":                     "warns bootstrap.adminUsers[0].email",
		template + "git: {url: 'https://github.com/a/b/tree/c'}}]": "refuses templates[0].git.url",
		template + "git: {url: 'https://github.com/a/tree.git'}}]": "",
		template + "files: {../main.tf: a}}]":                      "refuses templates[0].files",
		template + "files: {pod/main.tf: a}}]":                     "warns templates[0].files",
	}, "WorkspaceProxy": {
		joined + "primaryAccessURL: 'http://127.0.0.1:3000'":                                      "warns primaryAccessURL: a pod",
		joined + "primaryAccessURL: 'https://a.example.com/api/v2'":                               "warns primaryAccessURL: Coder can't",
		joined + "primaryAccessURL: 'https://a.example.com', accessURL: 'https://a.example.com/'": "refuses accessURL",
		joined + "derpOnly: true, " + variables("DERP_SERVER_ENABLE=false"):                       "refuses extraEnv: CODER_DERP_SERVER_ENABLE",
		joined + "nodeSelector: {a: b c}":                                                         "refuses nodeSelector",
	}, "CoderProvisioner": {
		"coderURL: 'http://localhost:3000'":                  "warns coderURL: a pod",
		"coderURL: 'https://a.example.com/api'":              "warns coderURL: Coder can't",
		joined + variables("PROVISIONER_DAEMON_PSK=hunter2"): "refuses extraEnv: CODER_PROVISIONER_DAEMON_PSK",
		joined + "resources: {limits: {memory: 2m}}":         "refuses resources.limits.memory",
	}}

	for kind, cases := range kinds {
		for spec, want := range cases {
			c := newCluster(t, kind, "coder", "{"+spec+"}")
			c.pass()
			got := ""
			if _, message, found := strings.Cut(fatal(c.rsp), string(v1alpha1.ReasonInvalidSpec)+": spec."); found {
				got = "refuses " + message
			} else if fatal(c.rsp) != "" {
				got = fatal(c.rsp)
			}
			for _, result := range c.rsp.GetResults() {
				if message, namesField := strings.CutPrefix(result.GetMessage(), "spec."); namesField && got == "" {
					got = "warns " + message
				}
			}
			if !strings.HasPrefix(got, want) || want == "" && got != "" || strings.Contains(got, "hunter") {
				t.Errorf("%s %s:\nwant %q\n got %q", kind, spec, want, got)
			}
		}
	}
}

func TestRulesThatGrantNothing(t *testing.T) {
	const rule = "{apiGroups: [v1], resources: [Services], verbs: [read]}"
	tell(t, "CoderWorkspaceAccess", map[string]story{"Misspelt": {
		reason: "Each part of a rule that matches no request should be named.",
		spec:   "{controlPlaneRef: {name: a, namespace: a}, extraRules: [" + rule + "]}",
		steps: []step{
			after(policy("{extraRules: [" + rule + "]}")).expect(facts{"Warnings says": `~apiGroups: "v1" is no group`}),
			after().expect(facts{"Warnings says": `~resources: "Services" is no resource`}),
			after().expect(facts{"Warnings says": `~verbs: "read" grants nothing`}),
		},
	}})
}

// beforeTheRule brings a control plane to rest as a release that lacked a rule has left it: running the spec, which it
// has accepted, and with no warning.
func beforeTheRule(spec string) action {
	return func(c *cluster) {
		c.settle()
		edit(spec)(c)
		set("Deployment/coder", "metadata.annotations[coder.com/revision]", "0")(c)
		c.settle()
		forgetWarnings(c)
	}
}

func forgetWarnings(c *cluster) { set("xr", "status.conditions", []any{})(c) }

func TestMistakesThatRun(t *testing.T) {
	const (
		noOpenID = "oidc: {issuerURL: 'https://sso.example.com', clientID: a, scopes: [email]}"
		warning  = "~spec.oidc.scopes: lacks openid"
	)
	running := beforeTheRule("{" + noOpenID + "}")
	tell(t, controlPlane, map[string]story{
		"Upgrade": {
			reason: "What runs should get a warning, and other edits should go through.",
			steps: []step{
				after(running).expect(facts{"Ready": "true", "Warnings says": warning}),
				after(edit("{podLabels: {a: b}, " + noOpenID + "}")).
					expect(facts{"Ready": "true", "Warnings says": warning, "Deployment/coder spec.template.metadata.labels.a": "b"}),
				after(edit("{nodeSelector: {a: b c}, " + noOpenID + "}")).expect(facts{"Fatal": "~spec.nodeSelector"}),
				after(edit("{podLabels: {a: b}, " + noOpenID + "}")).expect(facts{"Ready": "true", "Warnings says": warning}),
			},
		},
		"NewDefaults": {
			reason: "Defaults that come with the upgrade are no edit of the user's.",
			steps: []step{
				after(running, set("Deployment/coder", "metadata.annotations[coder.com/revision]", "0"), settings("defaults: {podLabels: {a: b}}")).
					expect(facts{"Ready": "true", "Warnings says": warning}),
			},
		},
		"MajorVersion": {
			reason: "PostgreSQL should move only to a version that CloudNativePG can take its data to.",
			spec:   "database: {imageName: 'pg:14'}",
			steps: []step{
				after(settle, edit("database: {imageName: 'pg:13'}")).expect(facts{"Fatal": "~can't read the data of 14"}),
				after(edit("database: {imageName: 'pg:15'}")).expect(facts{"Fatal": "~doesn't upgrade to PostgreSQL 15"}),
				after(edit("database: {imageName: 'pg:14.9'}")).expect(facts{"Ready": "true"}),
			},
		},
		"NewMistake": {
			reason: "An edit that brings a fault should be refused, and restart nothing.",
			steps: []step{
				after().expect(facts{"Ready": "true", "rollouts": "1"}),
				after(edit("{" + noOpenID + "}")).expect(facts{"Fatal": warning, "rollouts": "1"}),
			},
		},
	})
}

func TestUnusableDatabaseURL(t *testing.T) {
	url := func(text string) action { return put(secret("db", "uri", text)) }
	const (
		image  = "image: 'ghcr.io/coder/coder:v2.34.18', "
		good   = "postgres://coder:50%25off@db.example.com/coder"
		bad    = "postgres://coder:50%off@db.example.com/coder"
		unfit  = "False/DatabaseUnavailable"
		advice = "~percent-encode the password"
	)
	tell(t, controlPlane, map[string]story{
		"FirstStart": {
			reason: "Coder should wait for a URL that it can use, and take all that it can.",
			spec:   "{" + image + external + "}",
			steps: []step{
				after(url(bad)).expect(facts{"DatabaseReady": unfit, "DatabaseReady says": advice, "Ready": "false", "rollouts": "0"}),
				after(url("jdbc:postgresql://db.example.com/coder")).expect(facts{"DatabaseReady says": "~doesn't start with", "rollouts": "0"}),
				after(url("postgres://db.example.com:port/coder")).expect(facts{"DatabaseReady says": "~doesn't parse", "rollouts": "0"}),
				after(url("postgres://coder:a/b?c d@db.example.com/coder")).expect(facts{"Ready": "true", "rollouts": "1"}),
			},
		},
		"Keywords": {
			reason: "A list of keywords is no URL, and Coder takes it.",
			spec:   "{" + image + external + "}",
			steps:  []step{after(url("host=db.example.com dbname=coder")).expect(facts{"Ready": "true"})},
		},
		"Rotation": {
			reason: "A Secret that goes bad should restart nothing, and ask for no move to be confirmed.",
			spec:   "{" + image + external + "}",
			steps: []step{
				after(url(good)).expect(facts{"Ready": "true", "rollouts": "1"}),
				after(url(bad)).expect(facts{"DatabaseReady": unfit, "DatabaseReady says": advice, "rollouts": "1"}),
				after(url("jdbc:" + good)).expect(facts{"DatabaseReady": unfit, "rollouts": "1"}),
				after(url(good), set("Secret/db", "data.uri", "cG9zdGdyZXM6Ly9kYi9jb2Rlcgo=")).expect(facts{"DatabaseReady says": "~line break"}),
				after(url(good)).expect(facts{"Ready": "true", "rollouts": "1"}),
			},
		},
		"NoRestart": {
			reason: "Pods that don't follow the Secret still work, so they should stay Ready.",
			spec:   "{restartOnSecretChange: false, " + image + external + "}",
			steps: []step{
				after(url(good)).expect(facts{"Ready": "true"}),
				after(url(bad)).expect(facts{"Ready": "true", "Warnings says": advice}),
			},
		},
	})
}
