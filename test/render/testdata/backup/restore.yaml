# warning: CoderControlPlane coder/restored: Pipeline step "coderplane": This is a copy, with no provisioner, workspace rights or routes: set spec.database.recovery.promote to true once the original is gone for good.
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  generation: 1
  name: restored
  namespace: coder
spec:
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: restored
    - apiVersion: barmancloud.cnpg.io/v1
      kind: ObjectStore
      name: restored-db-source
    - apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: restored-db
    - apiVersion: v1
      kind: ServiceAccount
      name: restored
    - apiVersion: v1
      kind: Service
      name: restored
  database:
    recovery:
      objectStore:
        credentialsSecretRef:
          name: backup-credentials
        destinationPath: s3://example-backups/coder
        serverName: coder-db-f3855488ea
      targetTime: "2026-01-31T09:00:00Z"
  image: ghcr.io/coder/coder:v2.34.18
status:
  accessURL: http://restored.coder.svc.cluster.local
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
    message: Waiting for Cluster "restored-db" to start. If this lasts, kubectl describe
      clusters.postgresql.cnpg.io/restored-db says why.
    reason: Waiting
    status: "False"
    type: DatabaseReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: Deployment "restored" is paused. Waiting for Cluster "restored-db" to
      start. If this lasts, kubectl describe clusters.postgresql.cnpg.io/restored-db
      says why.
    reason: Waiting
    status: "False"
    type: WorkloadReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'This is a copy, with no provisioner, workspace rights or routes: set
      spec.database.recovery.promote to true once the original is gone for good.'
    reason: Advice
    status: "True"
    type: Warnings
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: coder-database, coder-deployment'
    reason: Creating
    status: "False"
    type: Ready
  database:
    clusterName: restored-db
    copy: true
  initializers: []
  message: Waiting for Cluster "restored-db" to start. If this lasts, kubectl describe
    clusters.postgresql.cnpg.io/restored-db says why.
  observedGeneration: 1
  phase: Pending
  readyReplicas: 0
  reason: Waiting
  specHash: d435e65b6b37632ac2fd
  url: http://restored.coder.svc.cluster.local
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  annotations:
    coder.com/edits: '{"applied":{}}'
    coder.com/origin: copy
    coder.com/retained-for: CoderControlPlane/restored
    coder.com/spec-hash: 4f0366dd1590acd24fef
    crossplane.io/composition-resource-name: coder-database
  labels:
    app.kubernetes.io/instance: restored
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: restored
  name: restored-db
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
    name: restored
    uid: 3e42fa26-c462-52bd-8ddd-e8e304889897
spec:
  bootstrap:
    recovery:
      database: coder
      owner: coder
      recoveryTarget:
        targetTime: "2026-01-31T09:00:00Z"
      source: source
  enablePDB: false
  externalClusters:
  - name: source
    plugin:
      name: barman-cloud.cloudnative-pg.io
      parameters:
        barmanObjectName: restored-db-source
        serverName: coder-db-f3855488ea
  inheritedMetadata:
    labels:
      coder.com/report-pod: "true"
  instances: 1
  smartShutdownTimeout: 5
  storage:
    size: 5Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/revision: "3"
    coder.com/spec-hash: bd114a8fb4cbc1c779da
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: restored
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: restored
  name: restored
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: restored
    uid: 3e42fa26-c462-52bd-8ddd-e8e304889897
spec:
  paused: true
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: restored
      app.kubernetes.io/name: coder-control-plane
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/template-hash: 171c5bde77ea336bf78a
      labels:
        app.kubernetes.io/instance: restored
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
        coder.com/deployment: restored
    spec:
      automountServiceAccountToken: false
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
              name: restored-db-app
        - name: CODER_PROVISIONER_DAEMONS
          value: "0"
        - name: CODER_ACCESS_URL
          value: http://restored.coder.svc.cluster.local
        - name: CODER_HTTP_ADDRESS
          value: 0.0.0.0:8080
        - name: KUBE_POD_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE
          value: "false"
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
      serviceAccountName: restored
      terminationGracePeriodSeconds: 1860
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: restored
            app.kubernetes.io/name: coder-control-plane
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: restored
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
apiVersion: barmancloud.cnpg.io/v1
kind: ObjectStore
metadata:
  annotations:
    coder.com/retained-for: CoderControlPlane/restored
    coder.com/spec-hash: 7a2248eb92122a4187bf
    crossplane.io/composition-resource-name: coder-recovery-store
  labels:
    app.kubernetes.io/instance: restored
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: restored
  name: restored-db-source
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
    name: restored
    uid: 3e42fa26-c462-52bd-8ddd-e8e304889897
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
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: c9f6fc7d33afa2a984c2
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: restored
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: restored
  name: restored
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: restored
    uid: 3e42fa26-c462-52bd-8ddd-e8e304889897
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: restored
    app.kubernetes.io/name: coder-control-plane
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: 36adad547dbae72e7109
    crossplane.io/composition-resource-name: coder-service-account-restored
  labels:
    app.kubernetes.io/instance: restored
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: restored
  name: restored
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: restored
    uid: 3e42fa26-c462-52bd-8ddd-e8e304889897
