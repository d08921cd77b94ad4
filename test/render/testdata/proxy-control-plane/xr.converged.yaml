# warning: CoderControlPlane coder/coder: bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  generation: 1
  name: coder
  namespace: coder
spec:
  accessURL: https://coder.example.com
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
  licenseSecretRef:
    name: coder-license
status:
  accessURL: https://coder.example.com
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
  specHash: 9e901eb85b3a08aa0d21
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
    coder.com/spec-hash: 18aac14d7d7576a7f3e1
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
        coder.com/template-hash: f38f6120ed7a70a570f1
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
          value: https://coder.example.com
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
kind: WorkspaceProxy
metadata:
  generation: 1
  name: edge
  namespace: coder
spec:
  accessURL: https://edge.coder.example.com
  controlPlaneRef:
    name: coder
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: wsproxy-edge
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: wsproxy-edge
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProxyRegistration
      name: wsproxy-edge
    - apiVersion: v1
      kind: Secret
      name: edge-proxy-token
    - apiVersion: v1
      kind: ServiceAccount
      name: wsproxy-edge
    - apiVersion: v1
      kind: Service
      name: wsproxy-edge
  wildcardAccessURL: '*.edge.coder.example.com'
status:
  accessURL: https://edge.coder.example.com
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
    type: TokenReady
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
  image: ghcr.io/coder/coder:v2.34.18
  observedGeneration: 1
  phase: Ready
  proxyTokenSecretRef:
    key: token
    name: edge-proxy-token
  readyReplicas: 1
  registered: true
  specHash: f40c68dde13b0bf01477
  url: http://wsproxy-edge.coder.svc.cluster.local
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/rolled-out: 9af9fe8a6680149f38b2
    coder.com/spec-hash: b3e691701ee9488180bd
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: edge
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: edge
  name: wsproxy-edge
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: edge
    uid: 03ac8703-e43f-50e8-9ce2-a7328f49ba4a
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: edge
      app.kubernetes.io/name: coder-workspace-proxy
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/secrets-hash: 8e74cbaeec9880bab0e6
        coder.com/template-hash: 9af9fe8a6680149f38b2
      labels:
        app.kubernetes.io/instance: edge
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
        coder.com/deployment: wsproxy-edge
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - wsproxy
        - server
        command:
        - /opt/coder
        env:
        - name: CODER_PRIMARY_ACCESS_URL
          value: https://coder.example.com
        - name: CODER_ACCESS_URL
          value: https://edge.coder.example.com
        - name: CODER_WILDCARD_ACCESS_URL
          value: '*.edge.coder.example.com'
        - name: CODER_HTTP_ADDRESS
          value: 0.0.0.0:8080
        - name: KUBE_POD_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: CODER_PROXY_SESSION_TOKEN
          valueFrom:
            secretKeyRef:
              key: token
              name: edge-proxy-token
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
      serviceAccountName: wsproxy-edge
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: edge
            app.kubernetes.io/name: coder-workspace-proxy
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: edge
            app.kubernetes.io/name: coder-workspace-proxy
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
    coder.com/spec-hash: 9b1c83c4bb0df74f5d47
    crossplane.io/composition-resource-name: coder-provider-config
  labels:
    app.kubernetes.io/instance: edge
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: edge
  name: wsproxy-edge
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: edge
    uid: 03ac8703-e43f-50e8-9ce2-a7328f49ba4a
spec:
  tokenSecretRef:
    key: token
    name: coder-operator
  url: http://coder.coder.svc.cluster.local
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProxyRegistration
metadata:
  annotations:
    coder.com/spec-hash: c8e86c1aeda28b815f25
    crossplane.io/composition-resource-name: coder-registration
  labels:
    app.kubernetes.io/instance: edge
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: edge
  name: wsproxy-edge
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: edge
    uid: 03ac8703-e43f-50e8-9ce2-a7328f49ba4a
spec:
  forProvider:
    name: edge
  providerConfigRef:
    kind: ProviderConfig
    name: wsproxy-edge
  writeConnectionSecretToRef:
    name: wsproxy-edge-registration
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: 277639b78b7b19917f8f
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: edge
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: edge
  name: wsproxy-edge
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: edge
    uid: 03ac8703-e43f-50e8-9ce2-a7328f49ba4a
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: edge
    app.kubernetes.io/name: coder-workspace-proxy
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: 191f29a16709d9f80e08
    crossplane.io/composition-resource-name: coder-service-account-wsproxy-edge
  labels:
    app.kubernetes.io/instance: edge
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: edge
  name: wsproxy-edge
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: edge
    uid: 03ac8703-e43f-50e8-9ce2-a7328f49ba4a
---
apiVersion: v1
data:
  token: PHBsYWNlaG9sZGVyPg==
kind: Secret
metadata:
  annotations:
    coder.com/spec-hash: b384d91be9cfa5ed128d
    crossplane.io/composition-resource-name: coder-token-edge-proxy-token
  labels:
    app.kubernetes.io/instance: edge
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: edge
  name: edge-proxy-token
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: edge
    uid: 03ac8703-e43f-50e8-9ce2-a7328f49ba4a
---
apiVersion: v1
kind: Secret
metadata:
  name: wsproxy-edge-registration
  namespace: coder
stringData:
  token: <placeholder>
