# A spec with every field that workloads share, and below it what is built. go test -update rewrites that part.
image: coder:v2.25.0
imagePullPolicy: Always
imagePullSecrets: [{name: pull}]
replicas: 2
extraArgs: ['--motd=a b; $c']
extraEnv: [{name: A, value: a}]
envFrom: [{secretRef: {name: env, optional: true}}]
resources: {limits: {memory: 1Gi}}
securityContext: {readOnlyRootFilesystem: true}
podSecurityContext: {fsGroup: 7}
volumes: [{name: scratch, emptyDir: {}}]
volumeMounts: [{name: scratch, mountPath: /tmp/}]
initContainers: [{name: first, image: busybox}]
lifecycle: {preStop: {sleep: {seconds: 3}}}
certs: {secrets: [{name: authority, key: ca}]}
nodeSelector: {pool: a}
tolerations: [{key: spot, operator: Exists}]
affinity: {podAntiAffinity: {}}
topologySpreadConstraints: [{maxSkew: 2, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]
priorityClassName: high
hostAliases: [{ip: 192.0.2.1, hostnames: [git.example.com, git]}]
dnsConfig: {options: [{name: ndots, value: "2"}]}
runtimeClassName: gvisor
hostUsers: false
labels: {a: deployment}
annotations: {b: deployment}
podLabels: {a: pod}
podAnnotations: {b: pod}
terminationGracePeriodSeconds: 0
serviceAccount: {name: own, labels: {a: account}, annotations: {b: account}}
metrics: {enabled: true, serviceMonitor: {interval: 7s}}
restartOnSecretChange: false
adoptExisting: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    b: account
  labels:
    a: account
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
  name: own
  namespace: team
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    coder.com/metrics: coder-metrics
  name: coder-metrics
  namespace: team
spec:
  clusterIP: None
  ports:
  - name: metrics
    port: 2112
    protocol: TCP
    targetPort: prometheus-http
  selector:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/name: coder-control-plane
status:
  loadBalancer: {}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
  name: coder
  namespace: team
spec:
  endpoints:
  - interval: 7s
    port: metrics
  selector:
    matchLabels:
      coder.com/metrics: coder-metrics
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
  name: coder
  namespace: team
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: coder
      app.kubernetes.io/name: coder-control-plane
  unhealthyPodEvictionPolicy: AlwaysAllow
status:
  currentHealthy: 0
  desiredHealthy: 0
  disruptionsAllowed: 0
  expectedPods: 0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    b: deployment
  labels:
    a: deployment
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
  name: coder
  namespace: team
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/instance: coder
      app.kubernetes.io/name: coder-control-plane
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        b: pod
        coder.com/image: coder:v2.25.0
        coder.com/template-hash: 3b533f5bb6f762ac1317
      labels:
        a: pod
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
        coder.com/deployment: coder
    spec:
      affinity:
        podAntiAffinity: {}
      containers:
      - args:
        - server
        - --motd=a b; $c
        command:
        - /opt/coder
        env:
        - name: CODER_PROMETHEUS_ENABLE
          value: "true"
        - name: CODER_PROMETHEUS_ADDRESS
          value: 0.0.0.0:2112
        - name: A
          value: a
        envFrom:
        - secretRef:
            name: env
            optional: true
        image: coder:v2.25.0
        imagePullPolicy: Always
        lifecycle:
          preStop:
            sleep:
              seconds: 3
        name: coder
        ports:
        - containerPort: 2112
          name: prometheus-http
          protocol: TCP
        resources:
          limits:
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/ssl/certs/authority.crt
          name: ca-cert-authority
          readOnly: true
          subPath: ca
        - mountPath: /home/coder/.cache
          name: coder-cache
        - mountPath: /tmp/
          name: scratch
      dnsConfig:
        options:
        - name: ndots
          value: "2"
      enableServiceLinks: false
      hostAliases:
      - hostnames:
        - git.example.com
        - git
        ip: 192.0.2.1
      hostUsers: false
      imagePullSecrets:
      - name: pull
      initContainers:
      - image: busybox
        name: first
        resources: {}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
      nodeSelector:
        pool: a
      priorityClassName: high
      runtimeClassName: gvisor
      securityContext:
        fsGroup: 7
      serviceAccountName: own
      terminationGracePeriodSeconds: 0
      tolerations:
      - key: spot
        operator: Exists
      topologySpreadConstraints:
      - maxSkew: 2
        topologyKey: rack
        whenUnsatisfiable: DoNotSchedule
      volumes:
      - name: ca-cert-authority
        secret:
          secretName: authority
      - emptyDir: {}
        name: coder-cache
      - emptyDir: {}
        name: scratch
status: {}
