package helm

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const (
	database = `{name: CODER_PG_CONNECTION_URL, value: "postgres://db"}`
	absent   = "absent"
)

// with returns values that need no note, and then some more keys of coder.
func with(more string) string {
	if !strings.Contains(more, "env:") {
		more += ", env: [" + database + "]"
	}
	return "coder: {image: {tag: v2.30.0}, " + more + "}\n"
}

// listening returns values with a route on a ListenerSet of one listener.
func listening(listener string) string {
	return with(`httproute: {enable: true, host: a.example.com, parentRefs: [{kind: ListenerSet, name: coder, port: 443}]},
		listenerset: {enable: true, parentRef: {kind: Gateway, name: g}, listeners: [{name: l, ` + listener + `}]}`)
}

// listenersLeft is a route that stays on a ListenerSet which the user must keep.
var listenersLeft = want{
	fields: map[string]string{"spec.expose.gateway.listenerSet": absent, "spec.expose.gateway.parentRefs[0].kind": `"ListenerSet"`},
	notes:  []string{"coder.listenerset.listeners[0]"},
}

func helmRelease(spec string) string {
	return "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: coder, namespace: flux}\nspec: {" + spec + "}\n"
}

func application(spec string) string {
	return "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: team, namespace: argocd}\n" +
		"spec: {destination: {namespace: dev}, " + spec + "}\n"
}

func source(kind, name, content string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: %s, metadata: {name: %s}, %s}\n", kind, name, content)
}

const fluxBasics = `chart: {spec: {chart: coder, version: 2.29.1}}, values: {coder: {replicaCount: 3, env: [` + database + `]}}`

type args struct{ input, namespace string }

type want struct {
	// fields of the first object, as JSON.
	fields map[string]string
	// others are the objects after it.
	others []string
	// notes by their paths.
	notes []string
	// err is a part of the error.
	err string
}

// The parity test compares what is carried with the chart. These cover what is said, and how input is read.
var cases = map[string]struct {
	reason string
	args   args
	want   want
}{
	"Empty":      {reason: "An export that failed must not pass for a release.", want: want{err: "holds no value of Coder's charts"}},
	"OnlyTheKey": {reason: "Nor must a file whose values lost their indentation.", args: args{input: "coder:\nreplicaCount: 2"}, want: want{err: "holds no value"}},
	"OnlyUnknown": {
		reason: "Nor must the values of another chart, and the error says what was there.",
		args:   args{input: "replicaCount: 2\ncoder: {replicas: 2}\nextraTemplates: [a]"},
		want:   want{err: "coder.replicas: not carried"},
	},
	"OnlyMissing": {
		reason: "Nor a HelmRelease whose values are all elsewhere.",
		args:   args{input: helmRelease("chart: {spec: {chart: coder, version: 2.30.0}}, valuesFrom: [{kind: Secret, name: a}]")},
		want:   want{err: `Secret "a" is not in the input`},
	},
	"OnlyADefault": {
		reason: "Here there is no version to state and no database to keep, and GitHub sign-in would give a new one away.",
		args:   args{input: "coder: {replicaCount: 1}"},
		want: want{
			fields: map[string]string{"spec.image": absent, "spec.extraEnv": absent, "spec.adoptExisting": "true", "metadata.namespace": `"coder"`},
			notes:  []string{"coder.env", "coder.image.tag", pathNamespace},
		},
	},
	"LaterChart": {
		reason: "The keys of charts after 2.35 are known, and each that does something says what becomes of it.",
		args:   args{input: with("strategy: {type: Recreate}, singleStackIPv6: true, networkPolicy: {enable: true, egress: {enable: true}}")},
		want:   want{notes: []string{"coder.networkPolicy", "coder.singleStackIPv6", "coder.strategy"}},
	},
	"LaterChartDefaults": {
		reason: "Their defaults need no note.",
		args:   args{input: with("strategy: {}, singleStackIPv6: false, networkPolicy: {enable: false, ingress: {from: []}}")},
	},
	"OnlyAFalse": {
		reason: "Turning a default off is a value too.",
		args:   args{input: "coder: {serviceAccount: {workspacePerms: false}}"},
		want:   want{fields: map[string]string{"spec.rbac.workspacePerms": "false"}, notes: []string{"coder.env", "coder.image.tag"}},
	},
	"EmptyOfTheOtherKind": {
		reason: "Templates can't tell {} from [], at any depth, and an empty map that means something stays.",
		args: args{input: with(`tolerations: {}, nodeSelector: [], affinity: [], certs: {secrets: {}}, serviceAccount: {extraRules: {}},
			volumes: [{name: a, emptyDir: {}}], initContainers: [{name: a, image: a, env: {}}], env: [` + database + `]`)},
		want: want{fields: map[string]string{
			"spec.tolerations": absent, "spec.nodeSelector": absent, "spec.affinity": absent, "spec.volumes[0].emptyDir": "{}",
			"spec.initContainers[0].env": absent,
		}},
	},
	"Variables": {
		reason: "Flux's variables stay as they are written, wherever a string or a number goes, and each is listed once.",
		args: args{with(`env: [` + database + `, {name: CODER_ACCESS_URL, value: "https://a.${D:=example.com}"}, {name: A, value: "$${NOT}"}],
			ingress: {enable: true, host: "${H}${D:-example.com}"}, podLabels: {team: "${T}"}, replicaCount: "${N}",
			service: {type: "${S}", loadBalancerIP: 192.0.2.1}, resources: {limits: {memory: "${N}Gi"}}`), "${NS}"},
		want: want{
			fields: map[string]string{
				"spec.accessURL": `"https://a.${D:=example.com}"`, "spec.expose.ingress.host": `"${H}${D:-example.com}"`,
				"spec.podLabels.team": `"${T}"`, "spec.replicas": `"${N}"`, "spec.resources.limits.memory": `"${N}Gi"`,
				"spec.service": `{"loadBalancerIP":"192.0.2.1","type":"${S}"}`, "metadata.namespace": `"${NS}"`,
			},
			notes: []string{"${D}", "${H}", "${N}", "${NS}", "${S}", "${T}"},
		},
	},
	"VariableBesideAFault": {
		reason: "A variable excuses only its own field.",
		args:   args{input: with(`priorityClassName: "${P}", service: {type: ExternalName}`)},
		want:   want{err: "spec.service.type"},
	},
	"VariableAsSwitch": {
		reason: "It decides what the spec holds.",
		args:   args{input: with(`ingress: {enable: "${ON}"}`)},
		want:   want{err: "coder.ingress.enable: must be true or false, without quotes, and not a variable"},
	},
	"Wrapper": {
		reason: "A wrapper's version is not Coder's, and what else it installs is listed.",
		args: args{input: helmRelease(`chart: {spec: {chart: coder, version: 1.2.3}}, values: {postgresql: {a: b},
			coder: {enabled: true, global: {}, coder: {replicaCount: 2, env: [` + database + `]}}}`)},
		want: want{fields: map[string]string{"spec.replicas": "2", "spec.image": absent}, notes: []string{"coder", "postgresql", "coder.image.tag"}},
	},
	"WrapperOfBoth": {
		reason: "Each enabled dependency is imported, and an alias names its Deployment.",
		args: args{input: "---\n{a: {" + with("replicaCount: 2") + "}, b: {" + with("env: []") + ", provisionerDaemon: {keySecretName: k}}, c: {enabled: false, " +
			with("replicaCount: 2") + "}}"},
		want: want{
			fields: map[string]string{"kind": `"CoderControlPlane"`}, others: []string{"CoderProvisioner coder/b"},
			notes: []string{"a: a", "a: b", "a: c", "a: nameOverride", "b: values"},
		},
	},
	"OtherChartWithACoderKey": {
		reason: "A general-purpose chart names its parts after the app.",
		args:   args{input: helmRelease("chart: {spec: {chart: app}}, values: {controllers: {coder: {annotations: {a: b}, containers: {}}}}")},
		want:   want{err: "but no values, HelmRelease"},
	},
	"Argo": {
		reason: "Parameters outrank values, and an Application knows its namespace and version.",
		args: args{input: application(`source: {chart: coder, targetRevision: 2.31.0, helm: {releaseName: team, values: 'coder: {replicaCount: 2, env: [` + database + `]}',
			parameters: [{name: coder.replicaCount, value: "4"}, {name: 'coder.podLabels.example\.com/a', value: "true", forceString: true},
				{name: "coder.env[0].value", value: "postgres://other"}, {name: coder.commandArgs, value: "{server}"}]}}`)},
		want: want{
			fields: map[string]string{
				"metadata.namespace": `"dev"`, "spec.image": `"ghcr.io/coder/coder:v2.31.0"`, "spec.replicas": "4",
				"spec.podLabels": `{"example.com/a":"true"}`, "spec.extraEnv[0].value": `"postgres://other"`,
			},
			notes: []string{"spec.source.helm.parameters[3]"},
		},
	},
	"ArgoSources": {
		reason: "valuesObject replaces values, and what lies in a repository or in another source is listed.",
		args: args{input: application(`sources: [{ref: files}, {chart: postgresql}, {repoURL: "oci://example.com/coder", path: ., targetRevision: 2.31.0,
			helm: {valueFiles: [$files/a.yaml], fileParameters: [{name: a}], values: "coder: {replicaCount: 2}", valuesObject: {coder: {env: [` + database + `]}}}}]`)},
		want: want{
			fields: map[string]string{"spec.image": `"ghcr.io/coder/coder:v2.31.0"`, "spec.replicas": "1"},
			notes:  []string{"spec.sources[1]", "spec.sources[2].helm.valueFiles[0]", "spec.sources[2].helm.fileParameters", "spec.sources[2].helm.values"},
		},
	},
	"ArgoGit": {
		reason: "A Git tag is not a version of Coder.",
		args:   args{input: application(`source: {path: charts/coder, targetRevision: v1.2.3, helm: {valuesObject: {coder: {env: [` + database + `]}}}}`)},
		want:   want{fields: map[string]string{"spec.image": absent}, notes: []string{"coder.image.tag"}},
	},
	"FluxChartRef": {
		reason: "The source names the chart and its version.",
		args: args{input: source("OCIRepository", "a", `spec: {url: "oci://example.com/coder-provisioner", ref: {tag: 2.31.0}}`) +
			helmRelease("chartRef: {kind: OCIRepository, name: a}, values: {coder: {replicaCount: 2, service: {enable: false}}}")},
		want: want{
			fields: map[string]string{"kind": `"CoderProvisioner"`, "spec.image": `"ghcr.io/coder/coder:v2.31.0"`, "spec.coderURL": `"http://coder.flux.svc.cluster.local"`},
			notes:  []string{"values", "coder.service", "provisionerDaemon.keySecretName"},
		},
	},
	"Provisioner": {
		reason: "Its values tell the chart. It states the replicas, which an autoscaler would get otherwise.",
		args: args{input: with(`env: [{name: CODER_URL, value: "https://a.example.com"}]`) +
			"provisionerDaemon: {keySecretName: a, keySecretKey: b, terminationGracePeriodSeconds: 900}"},
		want: want{
			fields: map[string]string{
				"kind": `"CoderProvisioner"`, "spec.coderURL": `"https://a.example.com"`, "spec.extraEnv": absent,
				"spec.key": `{"secretKey":"b","secretName":"a"}`, "spec.terminationGracePeriodSeconds": "900", "spec.replicas": "1",
			},
			notes: []string{"values"},
		},
	},
	"ProvisionerWithPSK": {
		reason: "A spec takes only a key, which has its own tags.",
		args: args{input: with(`env: [{name: CODER_URL, valueFrom: {secretKeyRef: {name: a, key: b}}}, {name: CODER_PROVISIONERD_TAGS, value: a=b}]`) +
			"provisionerDaemon: {pskSecretName: a, tags: {a: 1}}"},
		want: want{
			fields: map[string]string{"spec.key.secretName": `"coder-provisioner-key"`, "spec.extraEnv[0].name": `"CODER_URL"`, "spec.extraEnv[1]": absent},
			notes:  []string{"values", "provisionerDaemon.keySecretName", "provisionerDaemon.tags", "coder.env.CODER_PROVISIONERD_TAGS", "coder.env"},
		},
	},
	"ServerWithProvisionerKeys": {
		reason: "Values with a database are a server's, whatever else they hold.",
		args:   args{input: with("replicaCount: 2") + "provisionerDaemon: {keySecretName: a}"},
		want:   want{fields: map[string]string{"kind": `"CoderControlPlane"`}, notes: []string{"provisionerDaemon.keySecretName"}},
	},
	"Route": {
		reason: "What a spec's route lacks is listed.",
		args: args{input: with(`listenerset: {enable: true}, httproute: {enable: true, host: a.example.com, annotations: {a: b},
			httpsRedirect: {enable: true}, parentRefs: [{name: a, kind: Gateway, port: 80}, {name: a, port: 443}]}`)},
		want: want{
			fields: map[string]string{"spec.expose.gateway": `{"host":"a.example.com","parentRefs":[{"name":"a","port":80},{"name":"a","port":443}]}`},
			notes:  []string{"coder.listenerset", "coder.httproute.annotations", "coder.httproute.httpsRedirect"},
		},
	},
	"RouteOnAService": {
		reason: "Without its kind, the parent would be a Gateway that doesn't exist.",
		args:   args{input: with(`httproute: {enable: true, host: a.example.com, parentRefs: [{group: "", kind: Service, name: a}]}`)},
		want:   want{fields: map[string]string{"spec.expose": absent}, notes: []string{"coder.httproute"}},
	},
	"ListenerSet": {
		reason: "What only repeats a default of Gateway API is left out.",
		args: args{input: listening(`port: "443", protocol: HTTPS, allowedRoutes: {namespaces: {from: Same}},
			tls: {mode: Terminate, certificateRefs: [{group: "", kind: Secret, namespace: coder, name: c}]}`)},
		want: want{fields: map[string]string{
			"spec.expose.gateway.parentRefs": `[{"kind":"ListenerSet","name":"coder","port":443}]`,
			"spec.expose.gateway.listenerSet": `{"listeners":[{"name":"l","port":443,"protocol":"HTTPS","tls":{"certificateRefs":[{"name":"c"}]}}],` +
				`"parentRef":{"name":"g"}}`,
		}},
	},
	"ListenerWithForeignCertificate": {
		reason: "A Secret of that name here would be another.",
		args:   args{input: listening("port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: c, namespace: other}]}")},
		want:   listenersLeft,
	},
	"ListenerForOthers": {
		reason: "Their routes would lose it.",
		args:   args{input: listening("port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}")},
		want:   listenersLeft,
	},
	"ListenerOfTCP": {reason: "The spec would be refused.", args: args{input: listening("port: 22, protocol: TCP")}, want: listenersLeft},
	"ListenerSetAlone": {
		reason: "A spec would add a route to it.",
		args:   args{input: with("listenerset: {enable: true, parentRef: {name: g}, listeners: [{name: l, port: 80, protocol: HTTP}]}")},
		want:   want{fields: map[string]string{"spec.expose": absent}, notes: []string{"coder.listenerset"}},
	},
	"RouteAndIngress": {
		reason: "A spec has only one of them.",
		args:   args{input: with("ingress: {enable: true, host: a.example.com}, httproute: {enable: true, host: a.example.com, parentRefs: [{name: a}]}")},
		want:   want{fields: map[string]string{"spec.expose": `{"ingress":{"host":"a.example.com"}}`}, notes: []string{"coder.httproute"}},
	},
	"EncryptedValues": {
		reason: "Ciphertext must not be carried as if it were a value.",
		args:   args{input: with("replicaCount: 2") + "sops: {version: 3.9.0}\n"},
		want:   want{err: "sops decrypt"},
	},
	"Namespace": {
		reason: "The chart's default URL holds the namespace.",
		args:   args{with("replicaCount: 0"), "dev"},
		want:   want{fields: map[string]string{"spec.accessURL": `"http://coder.dev.svc.cluster.local"`, "spec.replicas": "0"}},
	},
	"EnvFrom": {
		reason: "The chart's URL outranks envFrom only as a variable, and envFrom may turn GitHub sign-in off.",
		args:   args{input: with("env: [], envFrom: [{secretRef: {name: s}}]")},
		want: want{
			fields: map[string]string{"spec.accessURL": absent, "spec.extraEnv": `[{"name":"CODER_ACCESS_URL","value":"http://coder.coder.svc.cluster.local"}]`},
			notes:  []string{"coder.envFrom", "coder.envFrom", "coder.envFrom"},
		},
	},
	"Flags": {
		reason: "A flag counts as its variable does.",
		args:   args{input: with(`env: [], commandArgs: [server, --postgres-url, "postgres://db", "--access-url=https://a.example.com"]`)},
		want:   want{fields: map[string]string{"spec.accessURL": absent, "spec.extraArgs[0]": `"--postgres-url"`}},
	},
	"UnknownKeys": {
		reason: "Each is listed, however deep, and case counts.",
		args:   args{input: with("ReplicaCount: 2, tolerations: [{key: a, efect: b}]") + "global: {a: b}\n"},
		want:   want{fields: map[string]string{"spec.replicas": "1"}, notes: []string{"coder.ReplicaCount", "coder.tolerations[0].efect", "global"}},
	},
	"NoPlace": {
		reason: "Values that the spec has no field for are listed.",
		args: args{input: with(`command: [sh], commandArgs: [-c, x], service: {enable: false}, labels: {coder.com/a: b, app.kubernetes.io/managed-by: me, ok: v}`) +
			"nameOverride: other\nextraTemplates: [a, {b: c}]\n"},
		want: want{fields: map[string]string{"spec.labels": `{"ok":"v"}`}, notes: []string{
			"nameOverride", "extraTemplates[0]", "extraTemplates[1]", "coder.service", "coder.commandArgs", "coder.command",
			"coder.labels.coder.com/a", "coder.labels.app.kubernetes.io/managed-by",
		}},
	},
	"NoEffect": {
		reason: "Values that the chart ignores are listed too.",
		args: args{input: with(`ingress: {host: a.example.com}, service: {type: NodePort, externalTrafficPolicy: Local, loadBalancerIP: 192.0.2.1, loadBalancerClass: a},
			serviceAccount: {workspacePerms: false, extraRules: [{verbs: [get]}], workspaceNamespaces: [{name: a}]}`)},
		want: want{fields: map[string]string{"spec.service": `{"type":"NodePort"}`, "spec.expose": absent}, notes: []string{
			"coder.ingress", "coder.service.externalTrafficPolicy", "coder.service.loadBalancerIP", "coder.service.loadBalancerClass",
			pathExtraRules, pathNamespaces + "[0]",
		}},
	},
	"Tunnel": {
		reason: "The function would refuse to run with no public URL.",
		args:   args{input: with("envUseClusterAccessURL: false, service: {type: ClusterIP}")},
		want:   want{fields: map[string]string{"spec.envUseClusterAccessURL": absent}, notes: []string{"coder.envUseClusterAccessURL"}},
	},
	"IngressWithoutHost": {
		reason: "The function would refuse it.",
		args:   args{input: with("ingress: {enable: true}")},
		want:   want{fields: map[string]string{"spec.expose": absent}, notes: []string{"coder.ingress"}},
	},
	"Wildcard": {
		reason: "A wildcard host does more here than in the chart.",
		args:   args{input: with(`ingress: {enable: true, host: a.example.com, wildcardHost: "*.example.com", tls: {enable: true, secretName: s}}`)},
		want:   want{notes: []string{"coder.ingress.wildcardHost", "coder.ingress.tls.wildcardSecretName", `CoderControlPlane "coder" spec.accessURL`}},
	},
	"Root": {
		reason: "Root would lose capabilities that it may use.",
		args:   args{input: with("securityContext: {runAsUser: 0, runAsNonRoot: false}")},
		want:   want{fields: map[string]string{"spec.securityContext.capabilities": `{"drop":[]}`}},
	},
	"Rights": {
		reason: "Rights that a control plane can't grant itself become objects of their own, once for each namespace.",
		args: args{input: with(`serviceAccount: {extraRules: [{apiGroups: [""], resources: [services], verbs: [get]}],
			workspaceNamespaces: [{name: a, extraRules: []}, {name: a}]}`)},
		want: want{
			others: []string{"Role coder/coder-extra-rules", "RoleBinding coder/coder-extra-rules", "CoderWorkspaceAccess a/coder"},
			notes:  []string{pathExtraRules, pathNamespaces + "[0]", pathNamespaces + "[1]"},
		},
	},
	"NullRights": {
		reason: "To the chart, a null in a namespace's entry means none, not what the others get.",
		args: args{input: with(`serviceAccount: {extraRules: [{apiGroups: [""], resources: [secrets], verbs: [get]}],
			workspaceNamespaces: [{name: a, extraRules: null}, {name: b, workspacePerms: null}]}`)},
		want: want{
			others: []string{"Role coder/coder-extra-rules", "RoleBinding coder/coder-extra-rules", "CoderWorkspaceAccess a/coder"},
			notes:  []string{pathExtraRules, pathNamespaces + "[0]", pathNamespaces + "[1]"},
		},
	},
	"EncryptedRelease": {
		reason: "Ciphertext must not be carried as if it were a value.",
		args:   args{input: helmRelease(fluxBasics) + "sops: {version: 3.9.0}\n"},
		want:   want{err: "sops decrypt"},
	},
	"LoneRule": {
		reason: "The chart takes one rule for a list of one.",
		args: args{input: with(`serviceAccount: {extraRules: {apiGroups: [""], resources: [services], verbs: [get]},
			workspaceNamespaces: [{name: a, extraRules: {apiGroups: [batch], resources: [jobs], verbs: [get], verb: x}}]}`)},
		want: want{
			others: []string{
				"Role coder/coder-extra-rules", "RoleBinding coder/coder-extra-rules",
				"CoderWorkspaceAccess a/coder", "Role a/coder-extra-rules", "RoleBinding a/coder-extra-rules",
			},
			notes: []string{pathExtraRules, pathNamespaces + "[0]", pathNamespaces + "[0].extraRules", pathNamespaces + "[0].extraRules[0].verb"},
		},
	},
	"ProxyWithLiteralToken": {
		reason: "A token is never printed.",
		args: args{input: with(`workspaceProxy: true, env: [{name: CODER_PROXY_SESSION_TOKEN, value: secret},
			{name: CODER_PRIMARY_ACCESS_URL, value: "https://a.example.com"}, {name: CODER_ACCESS_URL, value: "https://b.example.com"}]`)},
		want: want{
			fields: map[string]string{
				"kind": `"WorkspaceProxy"`, "spec.extraEnv": absent, "spec.primaryAccessURL": `"https://a.example.com"`,
				"spec.proxySessionTokenSecretRef": `{"key":"token","name":"coder-proxy-token"}`,
			},
			notes: []string{"coder.workspaceProxy", "coder.env"},
		},
	},
	"AnchorsAndDocuments": {
		reason: "Anchors, comments and scalars are read as Helm reads them, and later documents win.",
		args: args{input: "# Values\n---\n" + with("labels: &l {a: b, c: d}, podLabels: {<<: *l, c: e}, replicaCount: 5") +
			"--- # More\ncoder: {replicaCount: 2, serviceAccount: {workspacePerms: no}}\n---\n"},
		want: want{
			fields: map[string]string{"spec.podLabels": `{"a":"b","c":"e"}`, "spec.replicas": "2", "spec.rbac.workspacePerms": "false"},
			notes:  []string{"---"},
		},
	},
	"Flux": {
		reason: "A HelmRelease knows its namespace and version.",
		args: args{input: source("Namespace", "dev", "spec: {}") + helmRelease("chart: {spec: {chart: postgresql}}") +
			helmRelease(fluxBasics+", targetNamespace: dev, interval: 1m")},
		want: want{fields: map[string]string{"spec.image": `"ghcr.io/coder/coder:v2.29.1"`, "metadata.namespace": `"dev"`, "spec.replicas": "3"}},
	},
	"FluxRange": {
		reason: "A range of versions says nothing of what runs.",
		args:   args{input: helmRelease(strings.Replace(fluxBasics, "2.29.1", "2.x", 1))},
		want:   want{fields: map[string]string{"spec.image": absent, "metadata.namespace": `"flux"`}, notes: []string{"coder.image.tag"}},
	},
	"FluxValuesFrom": {
		reason: "Inline values outrank references, a targetPath adds to them or changes a list, and a reference that can't be read is listed.",
		args: args{input: source("ConfigMap", "a", `data: {values.yaml: "coder: {replicaCount: 9, priorityClassName: low, labels: {a: b}}", port: "30080"}`) +
			source("Secret", "b", `data: {url: cG9zdGdyZXM6Ly9vdGhlcg==}, stringData: {v: "coder: {priorityClassName: high}"}`) +
			helmRelease(fluxBasics+`, valuesFrom: [{kind: ConfigMap, name: a}, {kind: Secret, name: b, valuesKey: v},
				{kind: Secret, name: b, valuesKey: url, targetPath: "coder.env[0].value"}, {kind: ConfigMap, name: a, valuesKey: port, targetPath: coder.service.httpNodePort},
				{kind: Secret, name: a}, {kind: ConfigMap, name: a, valuesKey: none}, {kind: ConfigMap, name: a, valuesKey: port, targetPath: 'a\.b'}]`)},
		want: want{
			fields: map[string]string{
				"spec.replicas": "3", "spec.priorityClassName": `"high"`, "spec.labels.a": `"b"`,
				"spec.extraEnv[0].value": `"postgres://other"`, "spec.service.httpNodePort": "30080",
			},
			notes: []string{"spec.valuesFrom[1]", "spec.valuesFrom[2]", "spec.valuesFrom[4]", "spec.valuesFrom[5]", "spec.valuesFrom[6]"},
		},
	},
	"FluxRest": {
		reason: "What else changes the objects is listed.",
		args: args{input: helmRelease(`chart: {spec: {chart: ./helm/coder, valuesFiles: [a]}}, commonMetadata: {}, kubeConfig: {},
			values: {coder: {image: {tag: "${TAG}"}, env: [` + database + `]}}`)},
		want: want{notes: []string{"spec.chart.spec.valuesFiles", "spec.commonMetadata", "spec.kubeConfig", "${TAG}"}},
	},
	"TwoReleases":  {reason: "We don't guess.", args: args{input: helmRelease(fluxBasics) + helmRelease(fluxBasics)}, want: want{err: "one at a time"}},
	"NoRelease":    {reason: "A manifest is no values file.", args: args{input: source("Service", "a", "spec: {}")}, want: want{err: "it holds Service of v1, but no values, HelmRelease"}},
	"NoKind":       {reason: "Nor is one that has lost a line.", args: args{input: strings.Replace(helmRelease(fluxBasics), "kind: HelmRelease", "", 1)}, want: want{err: "apiVersion and kind are required"}},
	"NotAMap":      {reason: "Nor is text.", args: args{input: "hello"}, want: want{err: "document 1 is not a map"}},
	"DuplicateKey": {reason: "Helm would drop the first.", args: args{input: "coder:\n  env: []\n  env: []\n"}, want: want{err: `line 3: mapping key "env" already defined at line 2`}},
	"WrongType": {
		reason: "The error names the entry and the cure.",
		args:   args{input: with("env: [{name: A, value: a}, {name: B, value: true}]")},
		want:   want{err: "coder.env[1].value: must be a string: put it in quotes"},
	},
	"MapForList":  {reason: "The list is at fault, not what it holds.", args: args{input: with("env: {A: b}")}, want: want{err: "coder.env: must be a list"}},
	"BadQuantity": {reason: "Kubernetes' own error has no path.", args: args{input: with("resources: {limits: {cpu: 1, memory: 4 GB}}")}, want: want{err: "coder.resources.limits.memory: must be a quantity"}},
	"BadNumber":   {reason: "Only a number may be quoted.", args: args{input: with("replicaCount: two")}, want: want{err: "coder.replicaCount: must be a whole number"}},
	"TooManyUnknown": {
		reason: "The decoder lists only so many, and the rest must not go unmentioned.",
		args:   args{input: with("tolerations: [" + strings.Repeat("{a: b}, ", 2*maxUnknown) + "]")},
		want:   want{err: "100 or more keys are unknown"},
	},
	"RefusedBySchema":   {reason: "We print nothing that a cluster refuses.", args: args{input: with("service: {type: ExternalName}")}, want: want{err: "spec.service.type"}},
	"RefusedByFunction": {reason: "Nor what the function does.", args: args{input: with("volumeMounts: [{name: a, mountPath: /a}]")}, want: want{err: "spec.volumeMounts[0].name"}},
}

func TestImport(t *testing.T) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkImport(t, tc.reason, tc.want, tc.args.namespace, File{Content: []byte(tc.args.input)})
		})
	}
}

func checkImport(t *testing.T, reason string, wanted want, namespace string, files ...File) {
	t.Helper()
	var got want
	var res *Result
	releases, err := Read(files...)
	if err == nil {
		res, err = Import(t.Context(), releases, namespace)
	}
	switch {
	case err == nil:
		got = summarize(t, res, wanted.fields)
	case wanted.err != "" && strings.Contains(err.Error(), wanted.err):
		got.err = wanted.err
	default:
		got.err = err.Error()
	}
	inAnyOrder := cmpopts.SortSlices(func(a, b string) bool { return a < b })
	if diff := cmp.Diff(wanted, got, cmp.AllowUnexported(want{}), cmpopts.EquateEmpty(), inAnyOrder); diff != "" {
		t.Errorf("%s\nImport(...): -want, +got:\n%s", reason, diff)
	}
}

func summarize(t *testing.T, res *Result, fields map[string]string) want {
	t.Helper()
	got := want{fields: map[string]string{}}
	for path := range fields {
		value, err := fieldpath.Pave(res.Objects[0].Object).GetValue(path)
		text, _ := json.Marshal(value)
		got.fields[path] = string(text)
		if fieldpath.IsNotFound(err) {
			got.fields[path] = absent
		}
	}
	for _, o := range res.Objects[1:] {
		got.others = append(got.others, o.GetKind()+" "+o.GetNamespace()+"/"+o.GetName())
	}
	for _, n := range res.Notes {
		// Most cases name no namespace. Those that are about it ask for the field.
		if !strings.HasSuffix(n.Path, pathNamespace) || fields[pathNamespace] != "" {
			got.notes = append(got.notes, n.Path)
		}
	}
	return got
}

// unchecked leaves out the check against the XRDs.
func unchecked(content []byte) (*Result, error) {
	releases, err := Read(File{Content: content})
	if err != nil {
		return nil, err
	}
	return translate(releases, "")
}

func TestEncodings(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, tc := range cases {
		want, err := unchecked([]byte(tc.args.input))
		if err != nil {
			continue
		}
		crlf := strings.ReplaceAll(tc.args.input, "\n", "\r\n")
		wide, _ := utf16.String(crlf)
		for form, input := range map[string]string{"CRLF": crlf, "BOM": "\ufeff" + tc.args.input, "UTF-16": wide} {
			got, err := unchecked([]byte(input))
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%s in %s: error %v: -want, +got:\n%s", name, form, err, diff)
			}
		}
	}
}

// FuzzTranslate leaves out the check against the XRDs, which would take nearly all of its time.
func FuzzTranslate(f *testing.F) {
	for _, tc := range cases {
		f.Add([]byte(tc.args.input))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		res, err := unchecked(input)
		if err != nil {
			return
		}
		again, err := unchecked(input)
		if diff := cmp.Diff(res, again); err != nil || diff != "" {
			t.Fatalf("the same input: error %v: -first, +second:\n%s", err, diff)
		}
		out, err := manifest.Marshal(res.Objects...)
		if err != nil {
			return // The command reports it.
		}
		if objects, err := manifest.Parse(out); err != nil || len(objects) != len(res.Objects) {
			t.Fatalf("cannot read the output back: %v\n%s", err, out)
		}
	})
}
