# warning: CoderControlPlane coder/coder: bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
# warning: CoderControlPlane coder/rehearsal: This is a copy, with no provisioner, workspace rights or routes: set spec.database.recovery.promote to true once the original is gone for good. bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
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
      kind: OperatorAccess
      name: coder
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: coder
    - apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: coder-db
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
  specHash: 2d3c6eb3426890587b22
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
    coder.com/spec-hash: 85306e044f07bf24dd31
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
        coder.com/template-hash: e68441f32ba2de5eb253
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
kind: CoderControlPlane
metadata:
  generation: 1
  name: rehearsal
  namespace: coder
spec:
  bootstrap: {}
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: rehearsal
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: OperatorAccess
      name: rehearsal
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: rehearsal
    - apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: rehearsal-db
    - apiVersion: v1
      kind: ServiceAccount
      name: rehearsal
    - apiVersion: v1
      kind: Service
      name: rehearsal
  database:
    deletionPolicy: Delete
    recovery:
      controlPlaneRef:
        name: coder
status:
  accessURL: http://rehearsal.coder.svc.cluster.local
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
    message: 'This is a copy, with no provisioner, workspace rights or routes: set
      spec.database.recovery.promote to true once the original is gone for good. bootstrap
      names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.'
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
    clusterName: rehearsal-db
    copy: true
    id: cluster-cb9b8afd95
  image: ghcr.io/coder/coder:v2.34.18
  initializers: []
  observedGeneration: 1
  operatorTokenSecretRef:
    key: token
    name: rehearsal-operator
  phase: Ready
  readyReplicas: 1
  specHash: a6b2da06093cb8fbdcc7
  url: http://rehearsal.coder.svc.cluster.local
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  annotations:
    coder.com/bootstrapped: "true"
    coder.com/edits: '{"applied":{}}'
    coder.com/highest-version: v2.34.18
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/origin: copy
    coder.com/retained-for: CoderControlPlane/rehearsal
    coder.com/spec-hash: aafb38af6fb31cb25a37
    crossplane.io/composition-resource-name: coder-database
  labels:
    app.kubernetes.io/instance: rehearsal
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: rehearsal
  name: rehearsal-db
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: rehearsal
    uid: b332421d-9d5d-5730-a4c0-7fbd1501f856
spec:
  bootstrap:
    pg_basebackup:
      database: coder
      owner: coder
      source: source
  enablePDB: false
  externalClusters:
  - connectionParameters:
      dbname: postgres
      host: coder-db-rw
      sslmode: verify-full
      user: streaming_replica
    name: source
    sslCert:
      key: tls.crt
      name: coder-db-replication
    sslKey:
      key: tls.key
      name: coder-db-replication
    sslRootCert:
      key: ca.crt
      name: coder-db-ca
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
    coder.com/spec-hash: c267d6c148d8c0756bad
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: rehearsal
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: rehearsal
  name: rehearsal
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: rehearsal
    uid: b332421d-9d5d-5730-a4c0-7fbd1501f856
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: rehearsal
      app.kubernetes.io/name: coder-control-plane
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        coder.com/database: cluster-cb9b8afd95
        coder.com/database-secret-hash: cfdc9ec524da5d33639d
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/template-hash: a89a50b60719e01aa296
      labels:
        app.kubernetes.io/instance: rehearsal
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
        coder.com/deployment: rehearsal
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
              name: rehearsal-db-app
        - name: CODER_PROVISIONER_DAEMONS
          value: "0"
        - name: CODER_ACCESS_URL
          value: http://rehearsal.coder.svc.cluster.local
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
      serviceAccountName: rehearsal
      terminationGracePeriodSeconds: 1860
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: rehearsal
            app.kubernetes.io/name: coder-control-plane
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: rehearsal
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
kind: OperatorAccess
metadata:
  annotations:
    coder.com/database: cluster-cb9b8afd95
    coder.com/initialized: "true"
    coder.com/spec-hash: b06d518acfb1be49652b
    crossplane.io/composition-resource-name: coder-init-operator-access
  labels:
    app.kubernetes.io/instance: rehearsal
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: rehearsal
  name: rehearsal
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: rehearsal
    uid: b332421d-9d5d-5730-a4c0-7fbd1501f856
spec:
  forProvider:
    credentialsSecretRef:
      name: coder-operator
    secretName: rehearsal-operator
    secretOwner:
      apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: rehearsal-db
      uid: 33d70a71-1d38-509b-8b25-e9e90f00cd8a
  managementPolicies:
  - Observe
  - Create
  - Update
  providerConfigRef:
    kind: ProviderConfig
    name: rehearsal
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  annotations:
    coder.com/spec-hash: 2057567544e9566cb1a0
    crossplane.io/composition-resource-name: coder-provider-config
  labels:
    app.kubernetes.io/instance: rehearsal
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: rehearsal
  name: rehearsal
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: rehearsal
    uid: b332421d-9d5d-5730-a4c0-7fbd1501f856
spec:
  tokenSecretRef:
    key: token
    name: rehearsal-operator
  url: http://rehearsal.coder.svc.cluster.local
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: dd4ab1af82583f57b96c
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: rehearsal
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: rehearsal
  name: rehearsal
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: rehearsal
    uid: b332421d-9d5d-5730-a4c0-7fbd1501f856
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: rehearsal
    app.kubernetes.io/name: coder-control-plane
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: 8e854e36bb40cd206706
    crossplane.io/composition-resource-name: coder-service-account-rehearsal
  labels:
    app.kubernetes.io/instance: rehearsal
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: rehearsal
  name: rehearsal
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: rehearsal
    uid: b332421d-9d5d-5730-a4c0-7fbd1501f856
---
apiVersion: v1
kind: Secret
metadata:
  name: rehearsal-db-app
  namespace: coder
stringData:
  password: <placeholder>
  uri: <placeholder>
  username: <placeholder>
---
apiVersion: v1
kind: Secret
metadata:
  name: rehearsal-operator
  namespace: coder
stringData:
  email: <placeholder>
  password: <placeholder>
  token: <placeholder>
  username: <placeholder>
