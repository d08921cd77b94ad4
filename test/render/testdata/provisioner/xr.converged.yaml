# warning: CoderControlPlane coder/coder: bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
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
      kind: License
      name: coder
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: OperatorAccess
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
    reason: Available
    status: "True"
    type: DatabaseReady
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
    reason: Available
    status: "True"
    type: Ready
  database:
    clusterName: coder-db
    id: cluster-51e1c33c87
  image: ghcr.io/coder/coder:v2.34.18
  initializers: []
  observedGeneration: 1
  operatorTokenSecretRef:
    key: token
    name: coder-operator
  phase: Ready
  readyReplicas: 1
  specHash: acd2212f36cb40443460
  url: http://coder.coder.svc.cluster.local
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  annotations:
    coder.com/bootstrapped: "true"
    coder.com/edits: '{"applied":{}}'
    coder.com/highest-version: v2.34.18
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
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
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/spec-hash: ef0c2e80a84b7d71552b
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
        coder.com/template-hash: 0543a3ae21040750d721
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
    coder.com/spec-hash: 64bbf7203b11bbc01087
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
    secretOwner:
      apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: coder-db
      uid: c93641ad-8ccf-536a-acb7-4cfebc7523eb
  managementPolicies:
  - Observe
  - Create
  - Update
  providerConfigRef:
    kind: ProviderConfig
    name: coder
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
  name: coder-operator
  namespace: coder
stringData:
  email: <placeholder>
  password: <placeholder>
  token: <placeholder>
  username: <placeholder>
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
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: provisioner-builds
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProvisionerKey
      name: provisioner-builds-7b46552464
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      name: provisioner-builds
    - apiVersion: v1
      kind: Secret
      name: builds-provisioner-key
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
    reason: Available
    status: "True"
    type: KeyReady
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
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: CoderSynced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Connected
  controlPlaneURL: http://coder.coder.svc.cluster.local
  image: ghcr.io/coder/coder:v2.34.18
  observedGeneration: 1
  phase: Ready
  provisionerKeyName: builds
  readyReplicas: 3
  secretRef:
    key: key
    name: builds-provisioner-key
  specHash: a99f3672c3052d00808a
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/spec-hash: 60a35b2b91f0baa66744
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
        coder.com/provisioner-key: 7b46552464
        coder.com/secrets-hash: fc705c46fa7a5c057324
        coder.com/template-hash: 8d4db6c53f1b797f9315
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
        - name: CODER_URL
          value: http://coder.coder.svc.cluster.local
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
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProvisionerKey
metadata:
  annotations:
    coder.com/spec-hash: e672a715605528c66aee
    crossplane.io/composition-resource-name: coder-key-7b46552464
  labels:
    app.kubernetes.io/instance: builds
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-provisioner
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: builds
  name: provisioner-builds-7b46552464
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderProvisioner
    name: builds
    uid: acd94223-f42f-5f20-9870-a54996b1dbb6
spec:
  forProvider:
    name: builds
  providerConfigRef:
    kind: ProviderConfig
    name: provisioner-builds
  writeConnectionSecretToRef:
    name: provisioner-builds-7b46552464
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  annotations:
    coder.com/spec-hash: 3e06cda316afaf6d2250
    crossplane.io/composition-resource-name: coder-provider-config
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
  tokenSecretRef:
    key: token
    name: coder-operator
  url: http://coder.coder.svc.cluster.local
---
apiVersion: v1
data:
  key: PHBsYWNlaG9sZGVyPg==
kind: Secret
metadata:
  annotations:
    coder.com/provisioner-key: 7b46552464
    coder.com/spec-hash: 8be9d46019535ee5bbf9
    crossplane.io/composition-resource-name: coder-secret-builds-provisioner-key
  labels:
    app.kubernetes.io/instance: builds
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-provisioner
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: builds
  name: builds-provisioner-key
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderProvisioner
    name: builds
    uid: acd94223-f42f-5f20-9870-a54996b1dbb6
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
apiVersion: v1
kind: Secret
metadata:
  name: provisioner-builds-7b46552464
  namespace: coder
stringData:
  key: <placeholder>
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
      kind: RoleBinding
      name: builds-access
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
    reason: Available
    status: "True"
    type: ObjectsApplied
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Ready
  observedGeneration: 1
  phase: Ready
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    coder.com/spec-hash: e385ec1b0d2af17a34f2
    crossplane.io/composition-resource-name: coder-role-binding
  labels:
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: builds
  name: builds-access
  namespace: workspaces
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderWorkspaceAccess
    name: builds
    uid: ea3964cc-88a9-5032-ade1-89184de67f3c
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: builds-access-workspace-perms
subjects:
- kind: ServiceAccount
  name: provisioner-builds
  namespace: coder
