package helm

import (
	"slices"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/env"
)

// The names of Coder's charts.
const (
	ChartServer      = "coder"
	ChartProvisioner = "coder-provisioner"
)

const (
	defaultRepository = "ghcr.io/coder/coder"
	defaultCommand    = "/opt/coder"
)

// defaults are those of each chart that aren't zero, as YAML documents to merge. The parity test holds them to it.
var defaults = map[string]string{ChartServer: sharedDefaults + `
coder:
  envUseClusterAccessURL: true
  readinessProbe: {enabled: true}
  service: {enable: true, type: LoadBalancer}
  serviceAccount: {name: coder}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 1
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector: {matchExpressions: [{key: app.kubernetes.io/instance, operator: In, values: [coder]}]}
`, ChartProvisioner: sharedDefaults + `
coder:
  serviceAccount: {name: coder-provisioner}
provisionerDaemon: {keySecretKey: key, terminationGracePeriodSeconds: 600}
`}

const sharedDefaults = `
coder:
  image: {repo: ` + defaultRepository + `}
  replicaCount: 1
  command: [` + defaultCommand + `]
  serviceAccount: {workspacePerms: true, enableDeployments: true}
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    allowPrivilegeEscalation: false
    seccompProfile: {type: RuntimeDefault}
---`

// The keys that only one of the charts reads, under coder and under provisionerDaemon.
var (
	serverKeys = []string{
		"envFrom", "envUseClusterAccessURL", "httproute", "ingress", "listenerset", "livenessProbe", "networkPolicy",
		"readinessProbe", "service", "singleStackIPv6", "workspaceProxy",
	}
	provisionerKeys = []string{"keySecretKey", "keySecretName", "tags", "terminationGracePeriodSeconds"}
)

// dropIgnored removes the keys that only the other chart reads, and those that say nothing.
func dropIgnored(chart string, values tree, notes *Notes) {
	// Helm adds a key for the charts' library, which has no values.
	delete(values, "libcoder")
	// Laid over the defaults, it would turn off all of them.
	if coder := values["coder"]; coder == nil || empty(coder) {
		delete(values, "coder")
	}

	parent, keys := "provisionerDaemon", provisionerKeys
	if chart == ChartProvisioner {
		parent, keys = "coder", serverKeys
	}
	holder := manifest.Child(values, parent)
	for _, key := range keys {
		if holder[key] != nil {
			notes.add(parent+"."+key, msgIgnoredKey, chart)
			delete(holder, key)
		}
	}
}

// guessChart tells the charts apart by their values, most of which they share.
func guessChart(values tree) string {
	coder := manifest.Child(values, "coder")
	has := func(holder tree, keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return holder[key] != nil })
	}
	variables, _ := coder["env"].([]any)
	sets := func(name string) bool {
		return slices.ContainsFunc(variables, func(item any) bool {
			variable, _ := item.(tree)
			return variable["name"] == name
		})
	}
	serves := sets(env.DatabaseURL) || has(coder, "httproute", "ingress", "service", "workspaceProxy")
	if !serves && (sets(envCoderURL) || has(manifest.Child(values, "provisionerDaemon"), provisionerKeys...)) {
		return ChartProvisioner
	}
	return ChartServer
}

// looksLikeValues reports whether most of the keys under coder and provisionerDaemon are the charts'. Other charts
// have keys named coder too.
func looksLikeValues(node any) bool {
	values, _ := node.(tree)
	known := 0
	for parent, into := range map[string]any{"coder": &coderValues{}, "provisionerDaemon": &daemonValues{}} {
		for key := range manifest.Child(values, parent) {
			unknown, _ := unmarshal(tree{key: nil}, into)
			known += 1 - 2*len(unknown)
		}
	}
	return known > 0
}
