# What the chart's own test values leave out.
coder:
  image:
    repo: registry.example.com/coder
    tag: v2.30.0
    pullPolicy: Always
    pullSecrets: [{name: registry}]
  replicaCount: "2"
  commandArgs: [server, --verbose]
  env:
    - {name: CODER_ACCESS_URL, value: "https://coder.example.com"}
    - {name: CODER_WILDCARD_ACCESS_URL, value: "*-apps.example.com"}
    - {name: CODER_PPROF_ENABLE, value: "true"}
    - {name: GREETING, value: "Hello from $(CODER_ACCESS_URL)"}
  labels: {example.com/a: deployment}
  annotations: {example.com/b: deployment}
  podLabels: {example.com/c: pod}
  podAnnotations: {example.com/d: pod}
  initContainers:
    - {name: own, image: busybox, command: [chown, "1000", /data]}
    - {name: check, image: busybox, securityContext: {runAsUser: 5}}
  lifecycle:
    preStop: {sleep: {seconds: 5}}
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  volumeMounts: [{name: data, mountPath: /data}]
  certs:
    secrets: [{name: authority, key: root.pem}]
  tls:
    secretNames: [coder-tls, wildcard-tls]
  nodeSelector: {disk: ssd}
  tolerations: [{key: dedicated, operator: Exists}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: zone, operator: In, values: [a]}]
  livenessProbe: {enabled: true}
  serviceAccount:
    name: server
    enableDeployments: false
    workspaceNamespaces: [{name: team-a}, {name: team-b, enableDeployments: true}]
  service:
    sessionAffinity: ClientIP
    externalTrafficPolicy: Local
    loadBalancerIP: 192.0.2.10
    httpNodePort: "30080"
    httpsNodePort: 30443
    annotations: {example.com/e: service}
  ingress:
    enable: true
    className: nginx
    host: coder.example.com
    wildcardHost: "*-apps.example.com"
    annotations: {example.com/f: ingress}
    tls: {enable: true, secretName: coder-tls, wildcardSecretName: wildcard-tls}
