package helm

import (
	"strconv"
	"testing"
)

func ownService(name, metadata, spec string) string {
	return "---\n{apiVersion: v1, kind: Service, metadata: {name: " + name + ", " + metadata + "}, spec: {" + spec + "}}\n"
}

func TestOwnService(t *testing.T) {
	const carried, firstPort = `Service "coder"`, `Service "coder" spec.ports[0]`
	beside := func(more, service string) []File {
		return []File{named("values.yaml", with("service: {enable: false}, "+more)), named("service.yaml", service)}
	}
	const none = "replicaCount: 1"
	fileCases{
		"a load balancer that ends TLS keeps doing so, and opens no other port": {
			beside(none, ownService("coder", "annotations: {"+annotationTLSPorts+": https, argocd.argoproj.io/tracking-id: a}",
				"type: LoadBalancer, loadBalancerClass: nlb, loadBalancerSourceRanges: [192.0.2.0/24], ports: [{name: https, port: 443, targetPort: 8080}]")),
			want{
				fields: fields{"spec.service": `{"annotations":{"` + annotationTLSPorts + `":"443"},"loadBalancerClass":"nlb",` +
					`"loadBalancerSourceRanges":["192.0.2.0/24"],"port":443,"type":"LoadBalancer"}`},
				notes: []string{carried, firstPort},
			},
		},
		"a second port to HTTP": {
			beside(none, ownService("coder", "", "type: NodePort, ports: [{name: https, port: 443, targetPort: http}, {name: http, port: 80, targetPort: 8080, nodePort: 30080}]")),
			want{
				fields: fields{"spec.service": `{"extraPorts":[{"name":"https","port":443,"targetPort":"http"}],"httpNodePort":30080,"type":"NodePort"}`},
				notes:  []string{carried},
			},
		},
		"only the pods' HTTPS, and what has no field": {
			beside("tls: {secretNames: [a]}", ownService("coder", "", "type: LoadBalancer, externalIPs: [192.0.2.1], ports: [{name: https, port: 443, targetPort: 8443}]")),
			want{fields: fields{"spec.service": `{"type":"LoadBalancer"}`}, notes: []string{carried, carried, carried}},
		},
		"one among the extra templates": {
			one(with("service: {enable: false}") + "extraTemplates: [" +
				strconv.Quote(ownService("coder", "namespace: {{ .Release.Namespace }}", "type: LoadBalancer, ports: [{port: 80, targetPort: http}]")) + "]"),
			want{fields: fields{"spec.service": `{"type":"LoadBalancer"}`}, notes: []string{carried}},
		},
		"with one of another name the type stays unset, so that a cluster refuses to close ours": {
			beside(none, ownService("public", "", "type: LoadBalancer, ports: [{port: 8080}]")),
			want{fields: fields{"spec.service": absent}, notes: []string{"coder.service"}},
		},
	}.run(t)
}

func TestPostRenderers(t *testing.T) {
	const origin = "spec.postRenderers[0].kustomize.patches[0]"
	kustomize := func(edits string) []File {
		return one(helmRelease(fluxBasics + ", postRenderers: [{kustomize: {" + edits + "}}]"))
	}
	patching := func(kind, patch string) []File {
		return kustomize("patches: [{target: {kind: " + kind + "}, patch: " + strconv.Quote(patch) + "}]")
	}
	left := want{fields: fields{"spec.replicas": "3"}, notes: []string{origin}}
	fileCases{
		"hostUsers": {patching("Deployment", "[{op: add, path: /spec/template/spec/hostUsers, value: false}]"), want{fields: fields{"spec.hostUsers": "false"}}},
		"a port for metrics keeps the label that a ServiceMonitor selects": {
			patching("Service", "[{op: add, path: /spec/ports/-, value: {name: scrape, port: 2112}}]"),
			want{
				fields: fields{"spec.service": `{"extraPorts":[{"name":"scrape","port":2112}],"labels":{"app.kubernetes.io/name":"coder"},"type":"LoadBalancer"}`},
				notes:  []string{`Service "coder" spec.ports[1]`},
			},
		},
		"lists and maps that the values lack": {
			patching("Deployment", `[{op: add, path: /spec/template/spec/volumes/0, value: {name: a, emptyDir: {}}},
				{op: add, path: /spec/template/metadata/labels/a~1b, value: c}, {op: replace, path: /spec/replicas, value: 1},
				{op: remove, path: /spec/template/spec/containers/0/readinessProbe}]`),
			want{fields: fields{"spec.volumes[0].name": `"a"`, "spec.podLabels": `{"a/b":"c"}`, "spec.replicas": "1", "spec.readinessProbe.enabled": "false"}},
		},
		"a strategic merge, of which one field has no place": {
			kustomize(`patchesStrategicMerge: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: coder}, spec: {template: {spec: {
				hostNetwork: true, runtimeClassName: a, containers: [{name: coder, env: [{name: CODER_PG_CONNECTION_URL, value: "postgres://other"}]}]}}}}]`),
			want{
				fields: fields{"spec.runtimeClassName": `"a"`, "spec.extraEnv[0].value": `"postgres://other"`, "spec.resources.limits.cpu": `"2"`},
				notes:  []string{origin},
			},
		},
		"an image":                     {kustomize("images: [{name: ghcr.io/coder/coder, newTag: v2.31.0}, {name: ghcr.io/coder, newName: a}]"), want{fields: fields{"spec.image": `"ghcr.io/coder/coder:v2.31.0"`}}},
		"a sidecar":                    {patching("Deployment", "spec: {template: {spec: {containers: [{name: a, image: a}]}}}"), left},
		"an index of the chart's list": {patching("Deployment", "[{op: replace, path: /spec/template/spec/containers/0/env/0/value, value: a}]"), left},
		"another object":               {patching("Ingress", "[{op: add, path: /spec/replicas, value: 1}]"), left},
		"a deletion":                   {patching("Deployment", "$patch: delete"), left},
		"no patch at all":              {patching("Deployment", "a: ["), left},
	}.run(t)
}

func TestPlainDeployment(t *testing.T) {
	deployment := func(pod string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ide, namespace: tools}, spec: {selector: {matchLabels: {run: ide}},
			template: {metadata: {labels: {run: ide}}, spec: {` + pod + "}}}}\n"
	}
	const coder = `name: coder, image: "ghcr.io/coder/coder:v2.31.0"`
	const url = `{name: CODER_ACCESS_URL, value: "https://a.example.com"}`
	fileCases{
		"it keeps its name and its Service, and gets none of the chart's defaults": {
			one("---\n" + deployment(`serviceAccountName: own, containers: [{`+coder+`, args: [--verbose], ports: [{name: web, containerPort: 7080}],
				env: [`+database+`, `+url+`, {name: CODER_HTTP_ADDRESS, value: "0.0.0.0:7080"}]}]`) +
				ownService("ide", "", "type: LoadBalancer, ports: [{port: 8000, targetPort: web}]")),
			want{
				fields: fields{
					"metadata": `{"name":"ide","namespace":"tools"}`, "spec.adoptExisting": "true", "spec.image": `"ghcr.io/coder/coder:v2.31.0"`,
					"spec.extraArgs": `["--verbose"]`, "spec.service": `{"port":8000,"type":"LoadBalancer"}`, "spec.resources": "{}", "spec.affinity": absent,
					"spec.serviceAccount": `{"disableCreate":true,"name":"own"}`, "spec.rbac": `{"workspacePerms":false}`, "spec.podAnnotations": absent,
				},
				notes: []string{`Service "ide"`},
			},
		},
		"what it has beyond a spec is listed": {
			one("---\n" + deployment(`hostPID: true, containers: [{name: proxy, image: a}, {name: server, image: "example.com/ide:1", env: [`+database+`, `+url+`]}]`)),
			want{fields: fields{"spec.image": `"example.com/ide:1"`}, notes: []string{`Deployment "ide"`, `Deployment "ide"`, `Deployment "ide"`, "service"}},
		},
		"a provisioner": {
			one("---\n" + deployment(`containers: [{`+coder+`, command: [coder, provisioner, start],
				env: [{name: CODER_PROVISIONER_DAEMON_KEY, valueFrom: {secretKeyRef: {name: a, key: b}}}]}]`)),
			want{fields: fields{"kind": `"CoderProvisioner"`, "metadata.name": `"ide"`, "spec.key.secretName": `"a"`}, notes: []string{"values"}},
		},
		"another image of the company": {one("---\n" + deployment(`containers: [{name: a, image: "ghcr.io/coder/code-server:1"}]`)), want{err: "write a manifest with adoptExisting"}},
	}.run(t)
}
