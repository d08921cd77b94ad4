---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  accessURL: http://coder.example.com
  adoptExisting: true
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - podAffinityTerm:
          labelSelector:
            matchExpressions:
            - key: app.kubernetes.io/instance
              operator: In
              values:
              - coder
          topologyKey: kubernetes.io/hostname
        weight: 1
  expose:
    ingress:
      host: coder.example.com
  extraEnv:
  - name: CODER_PG_CONNECTION_URL
    valueFrom:
      secretKeyRef:
        key: uri
        name: coder-db-app
  - name: CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE
    value: "true"
  image: ghcr.io/coder/coder:v2.30.1
  podAnnotations:
    app.kubernetes.io/component: coderd
  podLabels:
    example.com/team: platform
  rbac:
    workspacePerms: true
  replicas: 1
  resources:
    requests:
      cpu: 10m
      memory: 128Mi
  securityContext:
    allowPrivilegeEscalation: false
    capabilities:
      drop:
      - ALL
    runAsGroup: 1000
    runAsNonRoot: true
    runAsUser: 1000
    seccompProfile:
      type: RuntimeDefault
  service:
    type: LoadBalancer
  serviceAccount:
    name: coder
  terminationGracePeriodSeconds: 60
