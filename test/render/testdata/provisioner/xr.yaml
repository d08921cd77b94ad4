# warning: CoderControlPlane coder/coder: Pipeline step "coderplane": bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  generation: 1
  name: coder
  namespace: coder
spec:
  bootstrap: {}
  crossplane:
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
  extraEnv:
  - name: CODER_PROVISIONER_DAEMONS
    value: "0"
  licenseSecretRef:
    name: coder-license
  rbac:
    workspacePerms: false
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
      spec.bootstrap.adminUsers.'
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
  - license
  message: Waiting for Cluster "coder-db" to start. If this lasts, kubectl describe
    clusters.postgresql.cnpg.io/coder-db says why.
  observedGeneration: 1
  phase: Pending
  readyReplicas: 0
  reason: Waiting
  specHash: acd2212f36cb40443460
  url: http://coder.coder.svc.cluster.local
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  annotations:
    coder.com/edits: '{"applied":{}}'
    coder.com/origin: new
    coder.com/retained-for: CoderControlPlane/coder
    coder.com/spec-hash: 994259e2e535da156fe2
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
  smartShutdownTimeout: 5
  storage:
    size: 5Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/revision: "3"
    coder.com/spec-hash: 9b8576f9270ebf2fb54e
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
        coder.com/template-hash: b63eb20fdda8c0fd88bc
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
        - name: CODER_PROVISIONER_DAEMONS
          value: "0"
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
---
apiVersion: coder.com/v1alpha1
kind: CoderProvisioner
metadata:
  generation: 1
  name: builds
  namespace: coder
spec:
  controlPlaneRef:
    name: coder
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: provisioner-builds
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      name: provisioner-builds
    - apiVersion: v1
      kind: ServiceAccount
      name: provisioner-builds
  rbac:
    workspacePerms: false
  replicas: 3
status:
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
    message: 'Waiting for control plane "coder" to start: see its conditions.'
    reason: ControlPlaneUnready
    status: "False"
    type: KeyReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Deployment "provisioner-builds" is paused. Waiting for control plane
      "coder" to start: see its conditions.'
    reason: ControlPlaneUnready
    status: "False"
    type: WorkloadReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: coder-deployment'
    reason: Creating
    status: "False"
    type: Ready
  message: 'Waiting for control plane "coder" to start: see its conditions.'
  observedGeneration: 1
  phase: Pending
  readyReplicas: 0
  reason: ControlPlaneUnready
  secretRef:
    key: key
    name: builds-provisioner-key
  specHash: a99f3672c3052d00808a
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/revision: "3"
    coder.com/spec-hash: d72fef9abbc703d8f12c
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: builds
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-provisioner
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: builds
  name: provisioner-builds
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderProvisioner
    name: builds
    uid: acd94223-f42f-5f20-9870-a54996b1dbb6
spec:
  minReadySeconds: 5
  paused: true
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/instance: builds
      app.kubernetes.io/name: coder-provisioner
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/template-hash: d641485d7aa5eaa7eeb4
      labels:
        app.kubernetes.io/instance: builds
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
        coder.com/deployment: provisioner-builds
    spec:
      containers:
      - args:
        - provisioner
        - start
        command:
        - /opt/coder
        env:
        - name: CODER_PROVISIONER_DAEMON_KEY
          valueFrom:
            secretKeyRef:
              key: key
              name: builds-provisioner-key
        image: ghcr.io/coder/coder:v2.34.18
        imagePullPolicy: IfNotPresent
        name: coder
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
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: coder-tmp
        - mountPath: /home/coder/.cache
          name: coder-cache
      enableServiceLinks: false
      serviceAccountName: provisioner-builds
      terminationGracePeriodSeconds: 1860
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: builds
            app.kubernetes.io/name: coder-provisioner
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: builds
            app.kubernetes.io/name: coder-provisioner
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir: {}
        name: coder-tmp
      - emptyDir: {}
        name: coder-cache
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  annotations:
    coder.com/spec-hash: 28a1bd8a27b63611b219
    crossplane.io/composition-resource-name: coder-disruption-budget
  labels:
    app.kubernetes.io/instance: builds
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-provisioner
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: builds
  name: provisioner-builds
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderProvisioner
    name: builds
    uid: acd94223-f42f-5f20-9870-a54996b1dbb6
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: builds
      app.kubernetes.io/name: coder-provisioner
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: a7cfd6a1615f85371891
    crossplane.io/composition-resource-name: coder-service-account-provisioner-builds
  labels:
    app.kubernetes.io/instance: builds
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-provisioner
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: builds
  name: provisioner-builds
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderProvisioner
    name: builds
    uid: acd94223-f42f-5f20-9870-a54996b1dbb6
---
apiVersion: coder.com/v1alpha1
kind: CoderWorkspaceAccess
metadata:
  generation: 1
  name: builds
  namespace: workspaces
spec:
  crossplane:
    resourceRefs:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      name: builds-access-workspace-perms
  provisionerRef:
    name: builds
    namespace: coder
status:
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
    message: 'Waiting for the API server to take Role "builds-access-workspace-perms".
      If this lasts, it was refused: the composite''s events say why.'
    reason: Applying
    status: "False"
    type: ObjectsApplied
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: coder-role'
    reason: Creating
    status: "False"
    type: Ready
  message: 'Waiting for the API server to take Role "builds-access-workspace-perms".
    If this lasts, it was refused: the composite''s events say why.'
  observedGeneration: 1
  phase: Pending
  reason: Applying
  serviceAccount: coder/provisioner-builds
  specHash: f6db3f7d0a6c393326c3
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    coder.com/spec-hash: a8d53b816c651abffbdd
    crossplane.io/composition-resource-name: coder-role
  labels:
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: builds
  name: builds-access-workspace-perms
  namespace: workspaces
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderWorkspaceAccess
    name: builds
    uid: ea3964cc-88a9-5032-ade1-89184de67f3c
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
