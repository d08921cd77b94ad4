package helm

import (
	"strings"
	"testing"
)

type fields = map[string]string

func named(path, content string) File { return File{Path: path, Content: []byte(content)} }

// found returns a file within the folder repo.
func found(path, content string) File {
	return File{Path: "repo/" + path, Folder: "repo", Content: []byte(content)}
}

func one(content string) []File { return []File{named("a.yaml", content)} }

type fileCases map[string]struct {
	files []File
	want  want
}

func (cases fileCases) run(t *testing.T) {
	t.Helper()
	for reason, tc := range cases {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			checkImport(t, reason, tc.want, "", tc.files...)
		})
	}
}

func TestKind(t *testing.T) {
	const url = `env: [{name: CODER_URL, value: "https://a.example.com"}]`
	const key = "provisionerDaemon: {keySecretName: a}"
	provisioner := func(notes ...string) want {
		return want{fields: fields{"kind": `"CoderProvisioner"`}, notes: append(notes, "values")}
	}
	fileCases{
		"a proxy that is off": {one(with("workspaceProxy: false, "+url) + key), provisioner("coder.workspaceProxy")},
		"with only a URL":     {one(with("workspaceProxy: false, " + url)), provisioner("coder.workspaceProxy", "provisionerDaemon.keySecretName")},
		"routes that are off": {
			one(with("ingress: {enable: false}, httproute: {enable: false}, service: {type: ClusterIP}, "+url) + key),
			provisioner("coder.ingress", "coder.httproute", "coder.service"),
		},
		"the server's chart with a provisioner's arguments": {
			one(helmRelease("chart: {spec: {chart: coder}}, values: {" + with("commandArgs: [provisioner, start], "+url) + "}")),
			provisioner("coder.commandArgs", "provisionerDaemon.keySecretName"),
		},
		"a route makes a server": {
			one(with("ingress: {enable: true, host: a.example.com}, " + url)),
			want{fields: fields{"kind": `"CoderControlPlane"`}, notes: []string{"coder.env"}},
		},
	}.run(t)
}

func TestNamespace(t *testing.T) {
	bare := strings.Replace(helmRelease(fluxBasics), ", namespace: flux", "", 1)
	flux := func(name, spec string) string {
		return "---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: " + name + ", namespace: flux-system}, spec: {" + spec + "}}\n"
	}
	in := func(namespace string, notes ...string) want {
		return want{fields: fields{pathNamespace: `"` + namespace + `"`}, notes: notes}
	}
	guessed := in("coder", pathNamespace)
	base := []File{found("base/release.yaml", helmRelease(fluxBasics)), found("base/kustomization.yaml", "{namespace: inner, resources: [release.yaml]}")}
	fileCases{
		"none is named":                   {one(bare), guessed},
		"nor by an Application":           {one(strings.Replace(application("source: {chart: coder, helm: {valuesObject: {"+with("replicaCount: 1")+"}}}"), "namespace: dev", "", 1)), guessed},
		"a Kustomization's own is not it": {one(flux("coder", "path: ./a") + bare), guessed},
		"the Kustomization beside it":     {one(flux("apps", "targetNamespace: tools") + bare), in("tools")},
		"of several, that of its name":    {one(flux("db", "targetNamespace: db") + flux("coder", "targetNamespace: tools") + bare), in("tools")},
		"of several others, none":         {one(flux("a", "targetNamespace: a") + flux("b", "targetNamespace: b") + bare), guessed},
		"a kustomization outranks it":     {base, in("inner")},
		"an overlay outranks its base":    {append(base[:2:2], found("prod/kustomization.yaml", "{namespace: outer, resources: [../base]}")), in("outer")},
		"Flux outranks all":               {append(base[:2:2], found("ks.yaml", flux("a", "path: ./base, targetNamespace: tools")+flux("coder", "path: ./other, targetNamespace: b"))), in("tools")},
		"overlays that differ": {
			append(base[:2:2], found("a/kustomization.yaml", "{namespace: a, resources: [../base]}"), found("b/kustomization.yaml", "{namespace: b, resources: [../base]}")),
			guessed,
		},
	}.run(t)
}

// The expected values follow ChartValuesFromReferences in Flux's package chartutil.
func TestTargetPath(t *testing.T) {
	sources := source("ConfigMap", "a", `data: {nine: "9", high: high, list: "{a,b}", values.yaml: "coder: {priorityClassName: low}"}`)
	from := func(references ...string) []File {
		list := "{kind: ConfigMap, name: a, " + strings.Join(references, "}, {kind: ConfigMap, name: a, ") + "}"
		return one(sources + helmRelease(fluxBasics+", valuesFrom: ["+list+"]"))
	}
	const file, replicas, class = "valuesKey: values.yaml", "valuesKey: nine, targetPath: coder.replicaCount", "valuesKey: high, targetPath: coder.priorityClassName"
	fileCases{
		"as the first it outranks inline values": {from(replicas), want{fields: fields{"spec.replicas": "9"}}},
		"after a file it doesn't":                {from(file, replicas), want{fields: fields{"spec.replicas": "3"}}},
		"nor after another":                      {from(class, replicas), want{fields: fields{"spec.replicas": "3", "spec.priorityClassName": `"high"`}}},
		"it outranks an earlier file":            {from(file, class), want{fields: fields{"spec.priorityClassName": `"high"`}}},
		"a later file outranks it":               {from(file, class, file), want{fields: fields{"spec.priorityClassName": `"low"`}}},
		"a literal is taken as it is":            {from("valuesKey: list, targetPath: coder.podAnnotations.a, literal: true"), want{fields: fields{"spec.podAnnotations.a": `"{a,b}"`}}},
	}.run(t)
}

func TestFiles(t *testing.T) {
	app := func(helm string) string {
		return application("sources: [{chart: coder, targetRevision: 2.31.0, helm: {" + helm + "}}, {ref: git}]")
	}
	values := "coder: {replicaCount: 2, priorityClassName: low, env: [" + database + "]}"
	replicas := func(count string, notes ...string) want {
		return want{fields: fields{"spec.replicas": count}, notes: notes}
	}
	const five = "coder: {replicaCount: 5}"
	fileCases{
		"an Application keeps its version and namespace": {
			[]File{named("app.yaml", app("valueFiles: [$git/apps/coder/values.yaml]")), named("mine.yaml", values)},
			want{fields: fields{"spec.replicas": "2", "spec.image": `"ghcr.io/coder/coder:v2.31.0"`, pathNamespace: `"dev"`}},
		},
		"its order counts, and inline values come last": {
			[]File{named("b.yaml", five), named("a.yaml", values), named("app.yaml", app("valueFiles: [$git/x/a.yaml, $git/x/b.yaml], valuesObject: {coder: {priorityClassName: high}}"))},
			want{fields: fields{"spec.replicas": "5", "spec.priorityClassName": `"high"`}},
		},
		"a path picks among a folder's files": {
			[]File{found("app.yaml", app("valueFiles: [$git/prod/values.yaml]")), found("dev/values.yaml", five), found("prod/values.yaml", values)},
			replicas("2", "repo/dev/values.yaml"),
		},
		"another folder's file is not taken": {
			[]File{found("app.yaml", app("valueFiles: [$git/prod/values.yaml]")), found("dev/values.yaml", values)},
			want{err: "$git/prod/values.yaml is missing"},
		},
		"a pattern leaves a listed file its place": {
			[]File{found("app.yaml", app(`valueFiles: [$git/v/b.yaml, "$git/v/*.yaml"]`)), found("v/a.yaml", values), found("v/b.yaml", five)},
			replicas("2"),
		},
		"another chart doesn't get Coder's file": {
			[]File{named("app.yaml", application("sources: [{chart: postgresql, helm: {valueFiles: [$a/values.yaml]}}, {chart: coder, targetRevision: 2.31.0, helm: {valueFiles: [$b/values.yaml]}}]")), named("values.yaml", values)},
			replicas("2", "spec.sources[0]"),
		},
		"an encrypted file": {
			[]File{named("app.yaml", app("valueFiles: [$git/a.yaml]")), named("a.yaml", values+"\nsops: {a: b}")},
			want{err: "a.yaml is encrypted"},
		},
		"a wrapper in Git has its version in Chart.yaml": {
			[]File{
				found("app.yaml", application("source: {path: charts/ide, helm: {valueFiles: [prod.yaml]}}")),
				found("charts/ide/Chart.yaml", "{apiVersion: v2, name: ide, dependencies: [{name: coder, version: 2.31.0}]}"),
				found("charts/ide/values.yaml", "coder: {"+values+"}"), found("charts/ide/prod.yaml", "coder: {"+five+"}"),
				found("charts/ide/templates/a.yaml", "name: {{ .Values.coder.a }}"), found("other.yaml", "a: ["),
			},
			want{fields: fields{"spec.replicas": "5", "spec.image": `"ghcr.io/coder/coder:v2.31.0"`}, notes: []string{"coder", "repo/charts/ide/templates/a.yaml"}},
		},
		"a generator gives valuesFrom, and the nearest wins": {
			[]File{
				found("a/kustomization.yaml", "configMapGenerator: [{name: v, literals: [values.yaml=a]}]"),
				found("b/kustomization.yaml", "configMapGenerator: [{name: v, files: [values.yaml=helm/mine.yaml]}]"), found("b/helm/mine.yaml", values),
				found("b/release.yaml", helmRelease("chart: {spec: {chart: coder, version: 2.31.0}}, valuesFrom: [{kind: ConfigMap, name: v}]")),
			},
			replicas("2"),
		},
		"a release that an overlay patches": {
			[]File{
				found("base/release.yaml", helmRelease(fluxBasics)), found("base/kustomization.yaml", "resources: [release.yaml]"),
				found("prod/kustomization.yaml", "{resources: [../base], patches: [{path: more.yaml}]}"), found("prod/more.yaml", helmRelease("values: {"+five+"}")),
			},
			want{err: "kubectl kustomize repo/prod"},
		},
		"Kustomize renders the chart": {
			[]File{found("values.yaml", values), found("kustomization.yaml", `{namespace: tools, images: [{name: ghcr.io/coder/coder, newName: example.com/coder}],
				helmCharts: [{name: coder, version: 2.31.0, valuesFile: values.yaml, valuesInline: {`+five+`}}]}`)},
			want{fields: fields{"spec.replicas": "5", "spec.priorityClassName": `"low"`, "spec.image": `"example.com/coder:v2.31.0"`, pathNamespace: `"tools"`}},
		},
		"values files merge in order":     {[]File{named("a.yaml", with("replicaCount: 2")), named("b.yaml", five)}, replicas("5")},
		"a folder gives them no order":    {[]File{found("a.yaml", values), found("b.yaml", five)}, want{err: "name those of one release"}},
		"those of two charts don't merge": {[]File{named("a.yaml", values), named("b.yaml", "provisionerDaemon: {keySecretName: a}")}, want{err: "one at a time"}},
		"an error names its file":         {[]File{named("a.yaml", values), named("b.yaml", "a: [")}, want{err: "b.yaml: "}},
	}.run(t)
}

func TestApplicationSet(t *testing.T) {
	set := func(spec, version string) []File {
		return one(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: coder}, spec: {` + spec + `, template: {
			metadata: {name: "coder-{{name}}"}, spec: {destination: {namespace: "{{ .team }}"},
			source: {chart: coder, targetRevision: "` + version + `", helm: {valuesObject: {coder: {env: [` + database + `]}}}}}}}}`)
	}
	const list = "generators: [{list: {elements: [{team: a, values: {v: 2.31.0}}, {team: b, values: {v: 2.32.0}}]}}]"
	refused := want{err: "kubectl get -n argocd application/NAME"}
	fileCases{
		"each element of a list": {set(list, "{{values.v}}"), want{
			fields: fields{pathNamespace: `"a"`, "spec.image": `"ghcr.io/coder/coder:v2.31.0"`}, others: []string{"CoderControlPlane b/coder"},
		}},
		"only the namespace is open": {set("generators: [{clusters: {}}]", "2.31.0"), want{fields: fields{pathNamespace: `"coder"`}, notes: []string{pathNamespace}}},
		"a value is open":            {set("generators: [{clusters: {}}]", "{{version}}"), refused},
		"a function":                 {set(list, "{{ .values.v | trim }}"), refused},
		"a patch of the template":    {set(list+", templatePatch: a", "2.31.0"), refused},
	}.run(t)
}

func TestTemplates(t *testing.T) {
	variable := func(value string) []File {
		return one(with(`env: [` + database + `, {name: A, value: "` + value + `"}]`))
	}
	kept := want{notes: []string{"spec.extraEnv[1].value"}}
	fileCases{
		"Helm":                      {one("coder:\n  replicaCount: {{ .Values.count }}"), want{err: "line 2 shows that it is a Helm template"}},
		"Jinja":                     {one("coder:\n{% if a %}\n  replicaCount: 2\n{% endif %}"), want{err: "line 2 shows that it is a template"}},
		"Terraform's templatefile":  {one("coder:\n  env:\n%{ for a in b }\n  - name: a\n%{ endfor }"), want{err: "line 3 shows that it is a template"}},
		"Terraform":                 {one("resource \"helm_release\" \"coder\" {\n  chart = \"coder\"\n}"), want{err: "it is Terraform"}},
		"ytt would parse":           {one("coder:\n  priorityClassName: a\n  replicaCount: #@ data.values.count"), want{err: "line 3 shows that it is a template of ytt"}},
		"helmfile":                  {one("releases:\n  - name: coder"), want{err: "helmfile write-values"}},
		"a placeholder for a count": {one(with(`replicaCount: "{{ count }}"`)), want{err: "coder.replicaCount: holds a placeholder of the form {{ … }}"}},
		"one for a host":            {one(with(`ingress: {enable: true, host: "a.${var.domain}"}`)), want{err: "spec.expose.ingress.host: holds a placeholder"}},
		"one of a vault":            {variable("<path:kv/coder#id>"), kept},
		"one of envsubst":           {variable("https://a.$DOMAIN/"), kept},
		"one of a pipeline":         {variable("#{Coder.Id}#"), kept},
		"Kubernetes' is none":       {variable("$(B) <b>c</b> pa$SWORD"), want{}},
		"nor is an injector's":      {one(with(`podAnnotations: {a: "{{ with secret }}"}`)), want{}},
	}.run(t)
}

func TestOverlaysAreNotMixed(t *testing.T) {
	const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: coder},
  spec: {template: {spec: {containers: [{name: coder, image: "ghcr.io/coder/coder:v2.35.2"}]}}}}`
	file := func(path, content string) File {
		return File{Path: path, Folder: ".", Content: []byte("---\n" + content)}
	}
	files := []File{
		file("base/deployment.yaml", deployment),
		file("base/kustomization.yaml", "resources: [deployment.yaml]"),
		file("prod/kustomization.yaml", "resources: [../base]"),
	}
	if _, err := Read(files...); err != nil {
		t.Errorf("one overlay is refused: %v", err)
	}
	_, err := Read(append(files, file("dev/kustomization.yaml", "resources: [../base]"))...)
	if err == nil || !strings.Contains(err.Error(), "overlays of one base") {
		t.Errorf("two overlays give %v, want a refusal", err)
	}
}
