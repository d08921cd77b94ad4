package parity

// A difference is one that is meant. docs/reference/helm.md has a row of the same name.
type difference struct {
	name string
	// lines match whole facts: after "-" those of the chart alone, after "+" those of the function alone.
	lines []string
	// only limits it to some cases, or to those of one chart.
	only []string
	// except names a case in which it must not show.
	except string
}

const (
	object    = `\w+(\[coder\])?`
	pod       = `Deployment\.spec\.template\.spec\.`
	container = pod + `containers\[coder\]\.`
	metadata  = object + `\.(spec\.template\.)?metadata\.`
)

var differences = []difference{
	{name: "Labels and annotations", lines: []string{
		`-` + metadata + `labels\.(helm\.sh/chart=.*|app\.kubernetes\.io/(version=.*|managed-by=Helm))`,
		`\+` + metadata + `(labels\.app\.kubernetes\.io/managed-by=coderplane|(labels|annotations)\.(coder\.com|crossplane\.io)/.*)`,
		`[-+]` + object + `\.metadata\.labels\.app\.kubernetes\.io/(name|instance)=.*`,
	}},
	{name: "Rollouts", lines: []string{`\+Deployment\.spec\.strategy\..*`, `\+` + container + `(terminationMessagePolicy=FallbackToLogsOnError|lifecycle\.preStop\.sleep\.seconds=3)`}},
	{name: "Liveness probe", lines: []string{`\+` + container + `livenessProbe\..*`}},
	{name: "Startup probe", lines: []string{`\+` + container + `startupProbe\..*`}},
	{name: "Capabilities", except: "root", lines: []string{`\+` + container + `securityContext\.capabilities\.drop\[0\]=ALL`}},
	{name: "Scratch folders", lines: []string{`\+(` + pod + `volumes|` + container + `volumeMounts)\[coder-(tmp|cache)\]\..*`}},
	{name: "Service links", lines: []string{`\+` + pod + `enableServiceLinks=false`}},
	{name: "Spreading", lines: []string{`\+` + pod + `topologySpreadConstraints\[(kubernetes\.io/hostname|topology\.kubernetes\.io/zone) ScheduleAnyway\]\..*`}},
	{name: "Disruption budget", lines: []string{`\+PodDisruptionBudget\..*`}, only: []string{"everything"}},
	{name: "Listeners", lines: []string{
		`-` + container + `env\[CODER_(PPROF_ADDRESS\]\.value=0\.0\.0\.0:6060|PROMETHEUS_ADDRESS\]\.value=0\.0\.0\.0:2112)`,
	}},
	{name: "Database", lines: []string{`\+ConfigMap\[coder-db-record\]\..*`}},
	{name: "Default GitHub sign-in", only: []string{"env_from"}, lines: []string{
		`\+` + container + `env\[CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE\]\.value=false`,
	}},
	{name: "Access URL", only: []string{"auto_access_url_3", "workspace_proxy"}, lines: []string{`[-+]` + container + `env\[CODER_ACCESS_URL\]\.value=.*`}},
	{name: "Wildcard host", only: []string{"wildcard_host", "wildcard_variable"}, lines: []string{
		`\+` + container + `env\[CODER_WILDCARD_ACCESS_URL\]\.value=\*\.example\.com`,
		`\+Ingress\.spec\.(rules\[1\]\..*|tls\[0\]\.hosts\[1\]=\*\.example\.com)`,
	}},
	{name: "Command", only: []string{"command", "command_args"}, lines: []string{`[-+]` + container + `(command|args)\[\d\]=.*`}},
	{name: "Service", only: []string{"no_service"}, lines: []string{`\+Service\..*`}},
	{name: "Invalid keys", only: []string{"labels_annotations"}, lines: []string{`-` + metadata + `(labels|annotations)\.com\.coder/\w+/\w+=.*`}},
	{name: "Extra templates", only: []string{"extra_templates", "name_override"}, lines: []string{`-ConfigMap\[some-config\]\..*`}},
	{name: "Cluster host", lines: []string{`-` + container + `env\[CODER_CLUSTER_HOST\]\.valueFrom\.fieldRef\.fieldPath=status\.podIP`}},
	{name: "Listener sets and redirects", only: []string{"listenerset", "listenerset_redirect"}, lines: []string{
		`-(ListenerSet|HTTPRoute\[coder-https-redirect\])\..*`,
	}},
	{name: "Proxy", only: []string{"workspace_proxy"}, lines: []string{
		`[-+](Deployment|Service)\.metadata\.name=(wsproxy-)?coder`,
		`[-+](Deployment\.spec\.(selector\.matchLabels|template\.metadata\.labels)|Service\.spec\.selector)\.app\.kubernetes\.io/(name|instance)=.*`,
		`\+` + pod + `automountServiceAccountToken=false`,
		`\+` + container + `env\[CODER_DERP_SERVER_ENABLE\]\.value=false`,
		`-Grant\..*`,
	}},
	{name: "Provisioner", only: []string{"provisioner"}, lines: []string{
		`[-+]Deployment\.metadata\.name=(provisioner-)?(other-)?coder-provisioner`,
		`[-+]Deployment\.spec\.(selector\.matchLabels|template\.metadata\.labels)\.app\.kubernetes\.io/(name|instance)=.*`,
		`[-+]` + metadata + `labels\.app\.kubernetes\.io/part-of=.*`,
		`\+Deployment\.spec\.minReadySeconds=5`,
		`[-+]` + container + `args\[0\]=provisionerd?`,
	}},
	{name: "Pre-shared keys", only: []string{"provisioner"}, lines: []string{
		`-` + container + `env\[CODER_PROVISIONER(_DAEMON_PSK|D_TAGS)\]\..*`,
		`\+` + container + `env\[CODER_PROVISIONER_DAEMON_KEY\]\.valueFrom\.secretKeyRef\.(key=key|name=(other-)?coder-provisioner-key)`,
	}},
}
