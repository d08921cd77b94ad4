# What the chart's own test values leave out.
coder:
  image: {repo: registry.example.com/coder, tag: v2.30.0, pullSecrets: [{name: registry}]}
  replicaCount: 1
  commandArgs: [provisionerd, start, --verbose]
  env: [{name: CODER_URL, value: "https://coder.example.com"}]
  certs:
    secrets: [{name: authority, key: root.pem}]
  nodeSelector: {disk: ssd}
  serviceAccount:
    enableDeployments: false
    extraRules: [{apiGroups: [""], resources: [services], verbs: [get]}]
    workspaceNamespaces: [{name: team-a}]
provisionerDaemon:
  keySecretName: coder-provisionerd-key
  terminationGracePeriodSeconds: 900
