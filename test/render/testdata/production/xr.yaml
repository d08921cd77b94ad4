# warning: CoderControlPlane coder/coder: Pipeline step "coderplane": bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
# warning: CoderControlPlane coder/coder: Pipeline step "coderplane": The database has no backup: set spec.database.backup.
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  generation: 1
  name: coder
  namespace: coder
spec:
  crossplane:
    compositionSelector:
      matchLabels:
        coder.com/profile: production
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: coder
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: coder
    - apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: coder-db
    - apiVersion: v1
      kind: ServiceAccount
      name: coder
    - apiVersion: v1
      kind: Service
      name: coder
status:
  accessURL: http://coder.coder.svc.cluster.local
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
    message: Waiting for Cluster "coder-db" to start. If this lasts, kubectl describe
      clusters.postgresql.cnpg.io/coder-db says why.
    reason: Waiting
    status: "False"
    type: DatabaseReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Waiting for Coder to start: see the condition WorkloadReady.'
    reason: Initializing
    status: "False"
    type: Initialized
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: CoderSynced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: Deployment "coder" is paused. Waiting for Cluster "coder-db" to start.
      If this lasts, kubectl describe clusters.postgresql.cnpg.io/coder-db says why.
    reason: Waiting
    status: "False"
    type: WorkloadReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'bootstrap names no administrator, so only automation is an owner: add
      spec.bootstrap.adminUsers. The database has no backup: set spec.database.backup.'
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
    clusterName: coder-db
  initializers:
  - operator-access
  message: Waiting for Cluster "coder-db" to start. If this lasts, kubectl describe
    clusters.postgresql.cnpg.io/coder-db says why.
  observedGeneration: 1
  phase: Pending
  readyReplicas: 0
  reason: Waiting
  specHash: 4f6c0ddf29305ef92c84
  url: http://coder.coder.svc.cluster.local
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  annotations:
    coder.com/edits: '{"applied":{"resources":{"limits":{"memory":"1Gi"},"requests":{"cpu":"500m","memory":"1Gi"}}}}'
    coder.com/origin: new
    coder.com/retained-for: CoderControlPlane/coder
    coder.com/spec-hash: 35a43d90ad4006034f9c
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
  enablePDB: true
  inheritedMetadata:
    labels:
      coder.com/report-pod: "true"
  instances: 3
  resources:
    limits:
      memory: 1Gi
    requests:
      cpu: 500m
      memory: 1Gi
  smartShutdownTimeout: 5
  storage:
    size: 20Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/revision: "3"
    coder.com/spec-hash: 02903c0616ef2d60f473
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
  paused: true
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
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/template-hash: 3bd50f41948210077a44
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
        resources:
          limits:
            memory: 4Gi
          requests:
            cpu: "1"
            memory: 2Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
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
