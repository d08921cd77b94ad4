---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  generation: 1
  name: coder
  namespace: coder
spec:
  bootstrap:
    adminUsers:
    - email: admin@example.com
      username: admin
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: coder
    - apiVersion: barmancloud.cnpg.io/v1
      kind: ObjectStore
      name: coder-db
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: License
      name: coder
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: OperatorAccess
      name: coder
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: coder
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: User
      name: coder.admin
    - apiVersion: monitoring.coreos.com/v1
      kind: PodMonitor
      name: coder-db-metrics
    - apiVersion: monitoring.coreos.com/v1
      kind: PrometheusRule
      name: coder
    - apiVersion: monitoring.coreos.com/v1
      kind: ServiceMonitor
      name: coder
    - apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: coder-db
    - apiVersion: postgresql.cnpg.io/v1
      kind: ScheduledBackup
      name: coder-db-9a9dc3a28f
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      name: coder
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      name: coder-workspace-perms
    - apiVersion: v1
      kind: ServiceAccount
      name: coder
    - apiVersion: v1
      kind: Service
      name: coder
    - apiVersion: v1
      kind: Service
      name: coder-metrics
  database:
    backup:
      objectStore:
        credentialsSecretRef:
          name: backup-credentials
        destinationPath: s3://example-backups/coder
    metrics:
      enabled: true
      labels:
        release: prometheus
  licenseSecretRef:
    name: coder-license
  metrics:
    alerts:
      labels:
        release: prometheus
    enabled: true
    serviceMonitor:
      labels:
        release: prometheus
status:
  accessURL: http://coder.coder.svc.cluster.local
  adminUsers:
  - passwordSecretName: coder-admin-admin
    username: admin
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    observedGeneration: 1
    reason: WatchCircuitClosed
    status: "True"
    type: Responsive
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Valid
    status: "True"
    type: SpecValid
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: ObjectsOwned
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: ObjectsApplied
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: DatabaseReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: Waiting for the first backup.
    reason: Waiting
    status: "False"
    type: BackupReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Initialized
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: CoderSynced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: WorkloadReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Ready
  database:
    clusterName: coder-db
    id: cluster-51e1c33c87
    serverName: coder-db-f3855488ea
  image: ghcr.io/coder/coder:v2.34.18
  initializers: []
  observedGeneration: 1
  operatorTokenSecretRef:
    key: token
    name: coder-operator
  phase: Ready
  readyReplicas: 1
  specHash: 88ad85b00c4db4eab0e8
  url: http://coder.coder.svc.cluster.local
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    coder.com/spec-hash: cf54132d2a97e26daaad
    crossplane.io/composition-resource-name: coder-alerts
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
    release: prometheus
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  groups:
  - name: coder-control-plane
    rules:
    - alert: CoderDown
      annotations:
        description: Run `coderplane status coder -n coder` for the cause and its
          cure. If that finds it ready, have Prometheus select it with spec.metrics.serviceMonitor.labels.
        summary: No pod answers Prometheus.
      expr: absent(up{namespace="coder", service="coder-metrics"} == 1)
      for: 5m
      labels:
        name: coder
        namespace: coder
        severity: critical
    - alert: CoderDatabaseUnreachable
      annotations:
        description: Follow the condition DatabaseReady. If the database is your own,
          start it, or correct its URL or the network.
        summary: Coder can't reach its database.
      expr: max(coder_pubsub_connected{namespace="coder", service="coder-metrics"})
        == 0
      for: 5m
      labels:
        name: coder
        namespace: coder
        severity: critical
    - alert: CoderBuildsFailing
      annotations:
        description: Read the log of a build that `coder list --search status:failed`
          shows, then correct the template or return to its last good version.
        summary: 'Builds of the template {{ $labels.template_name }} fail: {{ $value
          }} more workspaces in an hour.'
      expr: (max by (template_name) (sum by (template_name, pod) (coderd_workspace_latest_build_status{namespace="coder",
        service="coder-metrics", status="failed"})) - max by (template_name) (sum
        by (template_name, pod) (coderd_workspace_latest_build_status{namespace="coder",
        service="coder-metrics", status="failed"} offset 1h)) or max by (template_name)
        (sum by (template_name, pod) (coderd_workspace_latest_build_status{namespace="coder",
        service="coder-metrics", status="failed"}))) >= 2 and on () up{namespace="coder",
        service="coder-metrics"} offset 1h == 1
      for: 5m
      labels:
        name: coder
        namespace: coder
        severity: warning
    - alert: CoderDatabaseDiskFilling
      annotations:
        description: Raise spec.database.storage.size, or walStorage.size if its name
          ends in -wal. If archiving fails too, cure that first.
        summary: The volume {{ $labels.persistentvolumeclaim }} has {{ $value | humanizePercentage
          }} left.
      expr: min by (persistentvolumeclaim) (kubelet_volume_stats_available_bytes{namespace="coder",
        persistentvolumeclaim=~"coder-db-[0-9]+(-wal)?"} / kubelet_volume_stats_capacity_bytes{namespace="coder",
        persistentvolumeclaim=~"coder-db-[0-9]+(-wal)?"}) < 0.15
      for: 5m
      labels:
        name: coder
        namespace: coder
        severity: warning
    - alert: CoderArchivingFailing
      annotations:
        description: Read the log of the container plugin-barman-cloud in the pod
          {{ $labels.pod }}, and correct the store or the credentials in spec.database.backup.objectStore.
        summary: The write-ahead log isn't archived, so it fills the disk and a restore
          would lose it.
      expr: cnpg_pg_stat_archiver_last_failed_time{namespace="coder", pod=~"coder-db-[0-9]+"}
        > cnpg_pg_stat_archiver_last_archived_time{namespace="coder", pod=~"coder-db-[0-9]+"}
      for: 15m
      labels:
        name: coder
        namespace: coder
        severity: critical
    - alert: CoderBackupFailed
      annotations:
        description: Read the error of the Backup that the condition BackupReady names,
          correct spec.database.backup, and take another with `coderplane backup`.
        summary: The last backup failed.
      expr: max(barman_cloud_cloudnative_pg_io_last_failed_backup_timestamp{namespace="coder",
        pod=~"coder-db-[0-9]+"}) > max(barman_cloud_cloudnative_pg_io_last_available_backup_timestamp{namespace="coder",
        pod=~"coder-db-[0-9]+"})
      for: 5m
      labels:
        name: coder
        namespace: coder
        severity: warning
    - alert: CoderBackupStale
      annotations:
        description: Follow the condition BackupReady, then take one with `coderplane
          backup`. If backups work, have Prometheus select the database with spec.database.metrics.labels.
        summary: No backup is known from the last 25 hours.
      expr: time() - (max(barman_cloud_cloudnative_pg_io_last_available_backup_timestamp{namespace="coder",
        pod=~"coder-db-[0-9]+"}) or vector(0)) > 25 * 3600
      for: 1h
      labels:
        name: coder
        namespace: coder
        severity: critical
    - alert: CoderLicenseExpiring
      annotations:
        description: Put a new one in the Secret that spec.licenseSecretRef names.
        summary: The licence ends within 30 days, or has ended.
      expr: max(coderplane_license_expiry_timestamp_seconds{license_namespace="coder",
        license_name="coder"}) - time() < 30 * 86400
      for: 5m
      labels:
        name: coder
        namespace: coder
        severity: warning
---
apiVersion: postgresql.cnpg.io/v1
kind: ScheduledBackup
metadata:
  annotations:
    coder.com/spec-hash: 343199abbeaadba0ca16
    crossplane.io/composition-resource-name: coder-backup-schedule-9a9dc3a28f
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder-db-9a9dc3a28f
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  cluster:
    name: coder-db
  immediate: true
  method: plugin
  pluginConfiguration:
    name: barman-cloud.cloudnative-pg.io
    parameters:
      barmanObjectName: coder-db
      serverName: coder-db-f3855488ea
  schedule: 0 0 2 * * *
  suspend: false
---
apiVersion: barmancloud.cnpg.io/v1
kind: ObjectStore
metadata:
  annotations:
    coder.com/retained-for: CoderControlPlane/coder
    coder.com/spec-hash: bb921343562c2764131c
    crossplane.io/composition-resource-name: coder-backup-store
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder-db
  namespace: coder
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: coder
    uid: 00000000-0000-0000-0000-000000000000
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  configuration:
    data:
      compression: gzip
      immediateCheckpoint: true
    destinationPath: s3://example-backups/coder
    s3Credentials:
      accessKeyId:
        key: ACCESS_KEY_ID
        name: backup-credentials
      secretAccessKey:
        key: ACCESS_SECRET_KEY
        name: backup-credentials
    wal:
      compression: gzip
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  annotations:
    coder.com/bootstrapped: "true"
    coder.com/database: cluster-51e1c33c87
    coder.com/edits: '{"applied":{"backup":{"objectStore":{"destinationPath":"s3://example-backups/coder","credentialsSecretRef":{"name":"backup-credentials"}}}}}'
    coder.com/highest-version: v2.34.18
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/origin: new
    coder.com/retained-for: CoderControlPlane/coder
    coder.com/server-name: coder-db-f3855488ea
    coder.com/spec-hash: 8e0ff9588fa1569b2b3f
    crossplane.io/composition-resource-name: coder-database
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder-db
  namespace: coder
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: coder
    uid: 00000000-0000-0000-0000-000000000000
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  bootstrap:
    initdb:
      database: coder
      owner: coder
  enablePDB: false
  inheritedMetadata:
    labels:
      coder.com/report-pod: "true"
  instances: 1
  plugins:
  - isWALArchiver: true
    name: barman-cloud.cloudnative-pg.io
    parameters:
      barmanObjectName: coder-db
      serverName: coder-db-f3855488ea
  smartShutdownTimeout: 5
  storage:
    size: 5Gi
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    coder.com/spec-hash: 65b62c74920e37d0888b
    crossplane.io/composition-resource-name: coder-database-pod-monitor
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
    release: prometheus
  name: coder-db-metrics
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  podMetricsEndpoints:
  - port: metrics
  selector:
    matchLabels:
      cnpg.io/cluster: coder-db
      cnpg.io/podRole: instance
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/spec-hash: a0419a317fad743a1fc7
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  replicas: 1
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
        coder.com/database: cluster-51e1c33c87
        coder.com/database-secret-hash: 5ab994667893768dccd2
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/template-hash: 2b7904b0d8b683b5a51e
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
        coder.com/deployment: coder
    spec:
      containers:
      - args:
        - server
        command:
        - /opt/coder
        env:
        - name: CODER_PG_CONNECTION_URL
          valueFrom:
            secretKeyRef:
              key: uri
              name: coder-db-app
        - name: CODER_ACCESS_URL
          value: http://coder.coder.svc.cluster.local
        - name: CODER_HTTP_ADDRESS
          value: 0.0.0.0:8080
        - name: KUBE_POD_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE
          value: "false"
        - name: CODER_PROMETHEUS_ENABLE
          value: "true"
        - name: CODER_PROMETHEUS_ADDRESS
          value: 0.0.0.0:2112
        - name: CODER_DERP_SERVER_RELAY_URL
          value: http://$(KUBE_POD_IP):8080
        image: ghcr.io/coder/coder:v2.34.18
        imagePullPolicy: IfNotPresent
        lifecycle:
          preStop:
            sleep:
              seconds: 3
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: http
            scheme: HTTP
          terminationGracePeriodSeconds: 10
          timeoutSeconds: 5
        name: coder
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        - containerPort: 2112
          name: prometheus-http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /healthz
            port: http
            scheme: HTTP
        resources: {}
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
        startupProbe:
          failureThreshold: 604800
          httpGet:
            path: /healthz
            port: http
            scheme: HTTP
          periodSeconds: 1
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: coder-tmp
        - mountPath: /home/coder/.cache
          name: coder-cache
      enableServiceLinks: false
      serviceAccountName: coder
      terminationGracePeriodSeconds: 1860
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/name: coder-control-plane
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/name: coder-control-plane
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir: {}
        name: coder-tmp
      - emptyDir: {}
        name: coder-cache
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: User
metadata:
  annotations:
    coder.com/database: cluster-51e1c33c87
    coder.com/initialized: "true"
    coder.com/spec-hash: 0a793ece5d9650735d07
    crossplane.io/composition-resource-name: coder-init-admin-admin
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder.admin
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  forProvider:
    adoptExisting: true
    email: admin@example.com
    generatedPasswordSecretName: coder-admin-admin
    loginType: password
    roles:
    - owner
    username: admin
  managementPolicies:
  - Observe
  - Create
  - Update
  providerConfigRef:
    kind: ProviderConfig
    name: coder
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: License
metadata:
  annotations:
    coder.com/database: cluster-51e1c33c87
    coder.com/initialized: "true"
    coder.com/spec-hash: 37b1fe4183cb5ba91e9a
    crossplane.io/composition-resource-name: coder-init-license
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  forProvider:
    secretRef:
      key: license
      name: coder-license
  managementPolicies:
  - Observe
  - Create
  - Update
  providerConfigRef:
    kind: ProviderConfig
    name: coder
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: OperatorAccess
metadata:
  annotations:
    coder.com/database: cluster-51e1c33c87
    coder.com/initialized: "true"
    coder.com/spec-hash: 8829ce6b7ec918b28aa7
    crossplane.io/composition-resource-name: coder-init-operator-access
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  forProvider:
    secretName: coder-operator
  managementPolicies:
  - Observe
  - Create
  - Update
  providerConfigRef:
    kind: ProviderConfig
    name: coder
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: 2f148c443c1f8758aa3d
    crossplane.io/composition-resource-name: coder-metrics-service
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    coder.com/metrics: coder-metrics
    crossplane.io/composite: coder
  name: coder-metrics
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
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
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  annotations:
    coder.com/spec-hash: 15d350a4d7a89e2f5073
    crossplane.io/composition-resource-name: coder-provider-config
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  tokenSecretRef:
    key: token
    name: coder-operator
  url: http://coder.coder.svc.cluster.local
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    coder.com/spec-hash: 2a22f4f492217d02be87
    crossplane.io/composition-resource-name: coder-role
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder-workspace-perms
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    coder.com/spec-hash: 96a45120b7cdb7308e55
    crossplane.io/composition-resource-name: coder-role-binding
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: coder-workspace-perms
subjects:
- kind: ServiceAccount
  name: coder
  namespace: coder
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: 2b4767086083e42e3845
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/name: coder-control-plane
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: f349a841ffe7b3bf1851
    crossplane.io/composition-resource-name: coder-service-account-coder
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    coder.com/spec-hash: f00a2c7c63e7291900f1
    crossplane.io/composition-resource-name: coder-service-monitor
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
    release: prometheus
  name: coder
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  endpoints:
  - port: metrics
  selector:
    matchLabels:
      coder.com/metrics: coder-metrics
---
apiVersion: v1
kind: Secret
metadata:
  name: coder-db-app
  namespace: coder
stringData:
  password: <placeholder>
  uri: <placeholder>
  username: <placeholder>
---
apiVersion: v1
kind: Secret
metadata:
  name: coder-admin-admin
  namespace: coder
stringData:
  email: <placeholder>
  password: <placeholder>
  username: <placeholder>
---
apiVersion: v1
kind: Secret
metadata:
  name: coder-operator
  namespace: coder
stringData:
  email: <placeholder>
  password: <placeholder>
  token: <placeholder>
  username: <placeholder>
