package apiserver

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const (
	controlPlane = platform.KindControlPlane
	proxy        = platform.KindWorkspaceProxy
	provisioner  = platform.KindProvisioner
	access       = platform.KindWorkspaceAccess

	external = `external: {urlSecretRef: {name: db}}`
	store    = `{destinationPath: "s3://bucket/coder"}`
	token    = `proxySessionTokenSecretRef: {name: token}`
	admin    = `username: admin, email: admin@example.com`
)

// A rule is tried on a spec that breaks it, and on the nearest one that doesn't.
type rule struct {
	kind, bad, good string
	// want is part of the refusal.
	want string
}

var rules = map[string]rule{
	"UnknownField":   {controlPlane, `{service: {prot: 80}}`, `{service: {port: 80}}`, "spec.service.prot"},
	"WrongType":      {controlPlane, `{replicas: two}`, `{replicas: 2}`, "spec.replicas"},
	"NullSpec":       {controlPlane, `null`, `{}`, "spec: Required value"},
	"NumberInEnv":    {controlPlane, `{extraEnv: [{name: A, value: 1}]}`, `{extraEnv: [{name: A, value: "1"}]}`, "spec.extraEnv[0].value"},
	"FewReplicas":    {controlPlane, `{replicas: -1}`, `{replicas: 0}`, "spec.replicas"},
	"PortTooLow":     {controlPlane, `{service: {port: 0}}`, `{service: {port: 1}}`, "spec.service.port"},
	"PortTooHigh":    {controlPlane, `{service: {port: 65536}}`, `{service: {port: 65535}}`, "spec.service.port"},
	"ServiceType":    {controlPlane, `{service: {type: ExternalName}}`, `{service: {type: NodePort}}`, "spec.service.type"},
	"SpaceInImage":   {controlPlane, `{image: "coder :v2"}`, `{image: "coder:v2"}`, "spec.image"},
	"Quantity":       {controlPlane, `{resources: {limits: {memory: 2GB}}}`, `{resources: {limits: {memory: 2G, cpu: 1}}}`, "spec.resources.limits.memory"},
	"SecretName":     {controlPlane, `{licenseSecretRef: {name: My_Key}}`, `{licenseSecretRef: {name: my.key}}`, "spec.licenseSecretRef.name"},
	"SecretIsLocal":  {controlPlane, `{licenseSecretRef: {name: a, namespace: b}}`, `{licenseSecretRef: {name: a}}`, "spec.licenseSecretRef.namespace"},
	"TooManyArgs":    {controlPlane, `{extraArgs: [` + strings.Repeat("a,", 257) + `]}`, `{extraArgs: [` + strings.Repeat("a,", 256) + `]}`, "spec.extraArgs"},
	"URLScheme":      {controlPlane, `{accessURL: coder.example.com}`, `{accessURL: "https://coder.example.com"}`, "must be a URL with a scheme"},
	"URLCredentials": {controlPlane, `{accessURL: "https://a:b@example.com"}`, `{accessURL: "http://[2001:db8::1]:8080"}`, "must be a URL with a scheme"},
	"Wildcard":       {controlPlane, `{wildcardAccessURL: "https://*.example.com"}`, `{wildcardAccessURL: "*-apps.example.com"}`, "must start with *"},
	"Host":           {controlPlane, `{expose: {ingress: {host: "example.com:443"}}}`, `{expose: {ingress: {host: example.com}}}`, "must be a lower-case DNS name"},
	"TwoRoutes":      {controlPlane, `{expose: {ingress: {}, gateway: {}}}`, `{expose: {gateway: {}}}`, "either ingress or gateway"},
	"TwoTLSSources":  {controlPlane, `{tls: {secretNames: [a], issuerRef: {name: b}}}`, `{tls: {secretNames: [], issuerRef: {name: b}}}`, "either secretNames or issuerRef"},
	"TLSSecretTwice": {controlPlane, `{tls: {secretNames: [a, a]}}`, `{tls: {secretNames: [a, b]}}`, "spec.tls.secretNames[1]"},
	"EnvFrom":        {controlPlane, `{envFrom: [{prefix: A}]}`, `{envFrom: [{prefix: A, secretRef: {name: a}}]}`, "either secretRef or configMapRef"},
	"Namespaces":     {controlPlane, `{rbac: {workspaceNamespaces: [a]}}`, `{rbac: {workspaceNamespaces: []}}`, "apply a CoderWorkspaceAccess"},

	"HTTPSWithoutTLS": {controlPlane, listener("HTTPS"), listener("HTTP"), "set tls if the protocol is HTTPS"},

	"ExternalRevert": {controlPlane, `{database: {revertTo: {backupRef: {name: b}}, ` + external + `}}`, `{database: {revertTo: {backupRef: {name: b}}}}`, "with external, remove all other fields"},
	"ExternalAndOwn": {controlPlane, `{database: {instances: 1, ` + external + `}}`, `{database: {deletionPolicy: Retain, ` + external + `}}`, "with external, remove all other fields"},
	"ExternalAndPods": {
		controlPlane, `{database: {nodeSelector: {a: b}, ` + external + `}}`,
		`{database: {nodeSelector: {}, ` + external + `}}`, "with external, remove all other fields",
	},
	"DatabaseAndEnv": {
		controlPlane, `{database: {` + external + `}, extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db"}]}`,
		`{database: {` + external + `}, extraEnv: [{name: CODER_PG_CONNECTION_URL, value: ""}]}`, "CODER_PG_CONNECTION_URL in extraEnv",
	},
	"DatabaseAndFlag": {
		controlPlane, `{database: {instances: 2}, extraArgs: ["--postgres-url=postgres://db"]}`,
		`{database: {instances: 2}, extraArgs: [--postgres-auth=password]}`, "--postgres-url in extraArgs",
	},
	"StorageSize": {controlPlane, `{database: {storage: {size: 5GB}}}`, `{database: {storage: {size: 5G}}}`, "spec.database.storage.size"},
	"TwoBackupTargets": {
		controlPlane, `{database: {backup: {volumeSnapshot: {}, objectStore: ` + store + `}}}`,
		`{database: {backup: {objectStore: ` + store + `}}}`, "either objectStore or volumeSnapshot",
	},
	"SnapshotRetention": {
		controlPlane, `{database: {backup: {retention: 7d, volumeSnapshot: {}}}}`,
		`{database: {backup: {retention: 7d, objectStore: ` + store + `}}}`, "does not prune volume snapshots",
	},
	"RetentionUnit": {
		controlPlane, `{database: {backup: {retention: 48h, objectStore: ` + store + `}}}`,
		`{database: {backup: {retention: 2d, objectStore: ` + store + `}}}`, "give days, weeks or months",
	},
	"NoRecoverySource": {controlPlane, `{database: {recovery: {}}}`, `{database: {recovery: {backupRef: {name: a}}}}`, "exactly one of backupRef, objectStore and controlPlaneRef"},
	"CloneAtATime": {
		controlPlane, `{database: {recovery: {targetTime: "2026-01-31T09:00:00Z", controlPlaneRef: {name: a}}}}`,
		`{database: {recovery: {targetTime: "2026-01-31T09:00:00Z", objectStore: {destinationPath: "s3://b", serverName: a}}}}`, "a point in time needs the archived log",
	},

	"LicenceWithoutBootstrap": {
		controlPlane, `{licenseSecretRef: {name: a}, bootstrap: {enabled: false}}`,
		`{licenseSecretRef: {name: a}, bootstrap: {}}`, "a licence is uploaded by bootstrap",
	},
	"AdminTwice": {controlPlane, `{bootstrap: {adminUsers: [{` + admin + `}, {` + admin + `}]}}`, `{bootstrap: {adminUsers: [{` + admin + `}]}}`, "spec.bootstrap.adminUsers[1]"},
	"GroupsAndOIDCAdmins": {
		controlPlane, `{bootstrap: {adminGroups: [a], adminUsers: [{loginType: oidc, ` + admin + `}]}}`,
		`{bootstrap: {adminGroups: [a], adminUsers: [{` + admin + `}]}}`, "from adminGroups alone",
	},
	"OIDCAdminsWithoutBootstrap": {
		controlPlane, `{bootstrap: {enabled: true, adminGroups: [a], adminUsers: [{loginType: oidc, ` + admin + `}]}}`,
		`{bootstrap: {enabled: false, adminGroups: [a], adminUsers: [{loginType: oidc, ` + admin + `}]}}`, "from adminGroups alone",
	},
	"TemplateWithoutFiles": {
		controlPlane, `{templates: [{name: a}]}`,
		`{templates: [{name: a, files: {main.tf: ""}}]}`, "exactly one of files, configMapRef, git and oci",
	},
	"TemplateTwoSources": {
		controlPlane, `{templates: [{name: a, git: {url: "https://a.test/a"}, oci: {image: "a.test/a:v1"}}]}`,
		`{templates: [{name: a, git: {url: "https://a.test/a"}}]}`, "exactly one of files, configMapRef, git and oci",
	},
	"RolloutWithoutTest": {
		controlPlane, `{templates: [{name: a, oci: {image: "a.test/a:v1"}, rollout: {strategy: Stopped}}]}`,
		`{templates: [{name: a, oci: {image: "a.test/a:v1"}, rollout: {strategy: Stopped}, test: {}}]}`, "rollout needs test",
	},
	"TestWithoutRehearsal": {
		controlPlane, `{templates: [{name: a, oci: {image: "a.test/a:v1"}, skipRehearsal: true, test: {}}]}`,
		`{templates: [{name: a, oci: {image: "a.test/a:v1"}, skipRehearsal: true}]}`, "skipRehearsal forbids that",
	},
	"TwoOrganizations": {
		controlPlane, `{templates: [{name: a, files: {a: a}, organization: a, organizationRef: {name: a}}]}`,
		`{templates: [{name: a, files: {a: a}, organizationRef: {name: a}}]}`, "set only one of organization",
	},
	"VariableTwoValues": {
		controlPlane, `{templates: [{name: a, configMapRef: {name: a}, variables: [{name: v, value: x, secretRef: {name: s}}]}]}`,
		`{templates: [{name: a, configMapRef: {name: a}, variables: [{name: v, secretRef: {name: s}}]}]}`, "value or secretRef",
	},

	"NoTokenMode":   {proxy, `{}`, `{` + token + `}`, "exactly one of proxySessionTokenSecretRef, bootstrap and controlPlaneRef"},
	"TwoTokenModes": {proxy, `{controlPlaneRef: {name: a}, ` + token + `}`, `{controlPlaneRef: {name: a}}`, "exactly one of proxySessionTokenSecretRef"},
	"PrimaryURL":    {proxy, `{primaryAccessURL: example.com, ` + token + `}`, `{primaryAccessURL: "http://example.com", ` + token + `}`, "spec.primaryAccessURL"},
	"ProxyNamedPrimary": {
		proxy, `{bootstrap: {credentialsSecretRef: {name: a}, proxyName: Primary}}`,
		`{bootstrap: {credentialsSecretRef: {name: a}, proxyName: primary-2}}`, "Coder keeps the name primary",
	},

	"NoCoder":     {provisioner, `{}`, `{controlPlaneRef: {name: a}}`, "exactly one of controlPlaneRef and coderURL"},
	"KeyAndTags":  {provisioner, `{coderURL: "http://a", tags: {a: b}}`, `{coderURL: "http://a"}`, "an existing key fixes the tags"},
	"NobodyLetIn": {access, `{}`, `{provisionerRef: {name: a, namespace: b}}`, "exactly one of controlPlaneRef and provisionerRef"},
	"NoNamespace": {access, `{controlPlaneRef: {name: a}}`, `{controlPlaneRef: {name: a, namespace: b}}`, "spec.controlPlaneRef.namespace"},
}

func listener(protocol string) string {
	return `{expose: {gateway: {listenerSet: {parentRef: {name: a}, listeners: [{name: a, port: 443, protocol: ` + protocol + `}]}}}}`
}

// An edit is tried on an object that exists.
type edit struct {
	rule
	before string
}

func storage(size string) string { return `{database: {storage: {size: ` + size + `}}}` }

var edits = map[string]edit{
	"StorageShrinks":      {rule{controlPlane, storage("9Gi"), storage("11Gi"), "storage cannot shrink"}, storage("10Gi")},
	"StorageInOtherUnits": {rule{controlPlane, storage("10G"), storage("10240Mi"), "storage cannot shrink"}, storage("10Gi")},
}

// forms returns a kind, with its claim and its cluster composite if it has them.
func forms(kind string) []string {
	return slices.DeleteFunc([]string{kind, kind + "Claim", "X" + kind}, func(k string) bool { return definitions[k] == nil })
}

func object(t *testing.T, kind, namespace, spec string) *manifest.Object {
	t.Helper()
	// The name is unique, since a cluster composite ignores the namespace.
	objects, err := manifest.Parse(fmt.Appendf(nil, "apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: %[3]s}\nspec: %s\n", platform.APIVersion, kind, namespace, spec))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func expect(t *testing.T, judge string, bad, good error, want string) {
	t.Helper()
	if bad == nil || !strings.Contains(bad.Error(), want) {
		t.Errorf("%s, of the bad spec: want a refusal with %q, got %v", judge, want, bad)
	}
	if good != nil {
		t.Errorf("%s, of the good spec: %v", judge, good)
	}
}

// TestRules also holds `make render` to the verdicts of the real server.
func TestRules(t *testing.T) {
	ns := restricted(t.Context(), t)
	for name, r := range rules {
		t.Run(name, func(t *testing.T) {
			for _, kind := range forms(r.kind) {
				bad, good := object(t, kind, ns, r.bad), object(t, kind, ns, r.good)
				expect(t, "the server on "+kind, try(t.Context(), bad, ns), try(t.Context(), good, ns), r.want)
				if kind == r.kind {
					expect(t, "render", definitions[kind].Admit(t.Context(), bad), definitions[kind].Admit(t.Context(), good), r.want)
				}
			}
		})
	}
}

func TestEdits(t *testing.T) {
	for name, e := range edits {
		t.Run(name, func(t *testing.T) {
			ns := restricted(t.Context(), t)
			for _, kind := range forms(e.kind) {
				if err := apply(t, object(t, kind, ns, e.before), ns); err != nil {
					t.Fatal(err)
				}
				expect(t, "the server on "+kind, apply(t, object(t, kind, ns, e.bad), ns), apply(t, object(t, kind, ns, e.good), ns), e.want)
			}
		})
	}
}

func TestEveryRuleIsTried(t *testing.T) {
	var tried []string
	for _, r := range rules {
		tried = append(tried, r.want)
	}
	for _, e := range edits {
		tried = append(tried, e.want)
	}

	var visit func(path string, s extv1.JSONSchemaProps)
	visit = func(path string, s extv1.JSONSchemaProps) {
		for _, v := range s.XValidations {
			if !slices.ContainsFunc(tried, func(want string) bool { return strings.Contains(v.Message, want) }) {
				t.Errorf("%s: no case tries the rule %q", path, v.Message)
			}
		}
		for name, field := range s.Properties {
			visit(path+"."+name, field)
		}
		if s.Items != nil {
			visit(path+"[]", *s.Items.Schema)
		}
	}
	for _, kind := range []string{controlPlane, proxy, provisioner, access} {
		schema, err := definitions[kind].Schema()
		if err != nil {
			t.Fatal(err)
		}
		visit(kind, *schema)
	}
}
