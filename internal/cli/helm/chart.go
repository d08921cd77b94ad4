package helm

import "github.com/coderplane/coderplane/internal/cli/manifest"

// The names of Coder's charts.
const (
	ChartServer      = "coder"
	ChartProvisioner = "coder-provisioner"
)

func isCoderChart(name string) bool { return name == ChartServer || name == ChartProvisioner }

const (
	defaultRepository = "ghcr.io/coder/coder"
	defaultCommand    = "/opt/coder"
)

// chartDefaults are the values in each chart's values.yaml that aren't zero, as YAML documents to merge. The test in
// test/parity fails if they differ from the real chart's.
var chartDefaults = map[string]string{
	ChartServer:      sharedDefaults + "---" + serverDefaults,
	ChartProvisioner: sharedDefaults + "---" + provisionerDefaults,
}

const serverDefaults = `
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
`

const provisionerDefaults = `
coder:
  serviceAccount: {name: coder-provisioner}
provisionerDaemon: {keySecretKey: key, terminationGracePeriodSeconds: 600}
`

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
`

var (
	// serverKeys are the keys under coder that only the server's chart reads.
	serverKeys = []string{
		"envFrom", "envUseClusterAccessURL", "httproute", "ingress", "listenerset", "livenessProbe", "networkPolicy",
		"readinessProbe", "service", "singleStackIPv6", "workspaceProxy",
	}
	// provisionerKeys are the keys under provisionerDaemon that only the provisioner's chart reads.
	provisionerKeys = []string{"keySecretKey", "keySecretName", "tags", "terminationGracePeriodSeconds"}
)

// dropIgnored removes the keys that a chart doesn't read from the user's values, and notes those that were set.
func dropIgnored(chart string, values tree, notes *Notes) {
	// Helm adds a key for the charts' library, which has no values.
	delete(values, "libcoder")
	// A bare `coder:` is null, and would turn off all defaults once it is laid over them.
	if coder := values["coder"]; coder == nil || isEmpty(coder) {
		delete(values, "coder")
	}

	if chart == ChartProvisioner {
		dropKeys(chart, values, "coder", serverKeys, notes)
	} else {
		dropKeys(chart, values, "provisionerDaemon", provisionerKeys, notes)
	}
}

func dropKeys(chart string, values tree, parent string, keys []string, notes *Notes) {
	fields := manifest.Child(values, parent)
	for _, key := range keys {
		if fields[key] != nil {
			notes.add(parent+"."+key, msgIgnoredKey, chart)
			delete(fields, key)
		}
	}
}
