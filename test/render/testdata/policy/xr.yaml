# warning: CoderControlPlane team-a/dev: Pipeline step "coderplane": bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  generation: 1
  name: dev
  namespace: team-a
spec:
  crossplane:
    compositionRef:
      name: codercontrolplane-team
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: dev
    - apiVersion: cert-manager.io/v1
      kind: Certificate
      name: dev-ingress
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: dev
    - apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: dev-db
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      name: dev-workspace-perms
    - apiVersion: v1
      kind: ServiceAccount
      name: dev
    - apiVersion: v1
      kind: Service
      name: dev
  database:
    storage:
      size: 50Gi
status:
  accessURL: https://dev.team-a.coder.example.com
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
    message: Waiting for Cluster "dev-db" to start. If this lasts, kubectl describe
      clusters.postgresql.cnpg.io/dev-db says why.
    reason: Waiting
    status: "False"
    type: DatabaseReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: Waiting for cert-manager. If this lasts, kubectl describe certificate/dev-ingress
      says why.
    reason: Issuing
    status: "False"
    type: CertificateReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Coder isn''t reachable from outside until it has an owner: see the condition
      Initialized.'
    reason: WaitingForOwner
    status: "False"
    type: Exposed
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
    message: Deployment "dev" is paused. Waiting for Cluster "dev-db" to start. If
      this lasts, kubectl describe clusters.postgresql.cnpg.io/dev-db says why.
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
    message: 'Unready resources: coder-database, coder-deployment, coder-ingress-certificate,
      and 1 more'
    reason: Creating
    status: "False"
    type: Ready
  database:
    clusterName: dev-db
  initializers:
  - operator-access
  message: Waiting for Cluster "dev-db" to start. If this lasts, kubectl describe
    clusters.postgresql.cnpg.io/dev-db says why.
  observedGeneration: 1
  phase: Pending
  readyReplicas: 0
  reason: Waiting
  specHash: dec9361cb55c6ae567e6
  url: http://dev.team-a.svc.cluster.local
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  annotations:
    coder.com/edits: '{"applied":{}}'
    coder.com/origin: new
    coder.com/retained-for: CoderControlPlane/dev
    coder.com/spec-hash: 98eeb53db570c6bffccf
    crossplane.io/composition-resource-name: coder-database
  labels:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: dev
  name: dev-db
  namespace: team-a
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: team-a
    uid: 00000000-0000-0000-0000-000000000000
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: dev
    uid: 19780235-ccad-586e-b388-7a211b4b9829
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
    size: 50Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/revision: "3"
    coder.com/spec-hash: 73bf70fe9da39e7d7d25
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: dev
  name: dev
  namespace: team-a
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: dev
    uid: 19780235-ccad-586e-b388-7a211b4b9829
spec:
  paused: true
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: dev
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
        coder.com/template-hash: c90a3f4177dcffe2c70e
      labels:
        app.kubernetes.io/instance: dev
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
        coder.com/deployment: dev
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
              name: dev-db-app
        - name: CODER_ACCESS_URL
          value: https://dev.team-a.coder.example.com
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
      serviceAccountName: dev
      terminationGracePeriodSeconds: 1860
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: dev
            app.kubernetes.io/name: coder-control-plane
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: dev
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
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  annotations:
    coder.com/spec-hash: 237633497cc705301200
    crossplane.io/composition-resource-name: coder-ingress-certificate
  labels:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: dev
  name: dev-ingress
  namespace: team-a
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: dev
    uid: 19780235-ccad-586e-b388-7a211b4b9829
spec:
  dnsNames:
  - dev.team-a.coder.example.com
  issuerRef:
    kind: ClusterIssuer
    name: letsencrypt
  secretName: dev-ingress-tls
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  annotations:
    coder.com/spec-hash: 724c6d96c53e0c430d7e
    crossplane.io/composition-resource-name: coder-provider-config
  labels:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: dev
  name: dev
  namespace: team-a
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: dev
    uid: 19780235-ccad-586e-b388-7a211b4b9829
spec:
  tokenSecretRef:
    key: token
    name: dev-operator
  url: http://dev.team-a.svc.cluster.local
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    coder.com/spec-hash: 60225bdafba253d5175a
    crossplane.io/composition-resource-name: coder-role
  labels:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: dev
  name: dev-workspace-perms
  namespace: team-a
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: dev
    uid: 19780235-ccad-586e-b388-7a211b4b9829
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
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: 97056c9e59650cc413d2
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: dev
  name: dev
  namespace: team-a
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: dev
    uid: 19780235-ccad-586e-b388-7a211b4b9829
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/name: coder-control-plane
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: 0d31104188fa1d81425b
    crossplane.io/composition-resource-name: coder-service-account-dev
  labels:
    app.kubernetes.io/instance: dev
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: dev
  name: dev
  namespace: team-a
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: dev
    uid: 19780235-ccad-586e-b388-7a211b4b9829
