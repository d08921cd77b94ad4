# warning: CoderControlPlane team-a/dev: bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.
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
      kind: OperatorAccess
      name: dev
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: dev
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
      name: dev
    - apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: dev-db
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      name: dev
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
  certificateExpiry: "9999-12-31T23:59:59Z"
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
    type: CertificateReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Exposed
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
    clusterName: dev-db
    id: cluster-3577584d3e
  image: ghcr.io/coder/coder:v2.34.18
  initializers: []
  observedGeneration: 1
  operatorTokenSecretRef:
    key: token
    name: dev-operator
  phase: Ready
  readyReplicas: 1
  specHash: dec9361cb55c6ae567e6
  url: http://dev.team-a.svc.cluster.local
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
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/spec-hash: e7db5479839f13033cfb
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
        coder.com/database: cluster-3577584d3e
        coder.com/database-secret-hash: 886b5b2a01fd5e5b81b1
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/template-hash: d6162624384a83259531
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
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    coder.com/spec-hash: 67bacceedcc9a6a69e11
    crossplane.io/composition-resource-name: coder-ingress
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
  ingressClassName: nginx
  rules:
  - host: dev.team-a.coder.example.com
    http:
      paths:
      - backend:
          service:
            name: dev
            port:
              name: http
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - dev.team-a.coder.example.com
    secretName: dev-ingress-tls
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
kind: OperatorAccess
metadata:
  annotations:
    coder.com/database: cluster-3577584d3e
    coder.com/initialized: "true"
    coder.com/spec-hash: 20d0aac1729f97380762
    crossplane.io/composition-resource-name: coder-init-operator-access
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
  forProvider:
    secretName: dev-operator
    secretOwner:
      apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      name: dev-db
      uid: a5bd279a-ad49-5500-9364-1fca7f04d38d
  managementPolicies:
  - Observe
  - Create
  - Update
  providerConfigRef:
    kind: ProviderConfig
    name: dev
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
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    coder.com/spec-hash: f25b7b0d6495f916689e
    crossplane.io/composition-resource-name: coder-role-binding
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
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dev-workspace-perms
subjects:
- kind: ServiceAccount
  name: dev
  namespace: team-a
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/open-for: cluster-3577584d3e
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
---
apiVersion: v1
kind: Secret
metadata:
  name: dev-db-app
  namespace: team-a
stringData:
  password: <placeholder>
  uri: <placeholder>
  username: <placeholder>
---
apiVersion: v1
kind: Secret
metadata:
  name: dev-ingress-tls
  namespace: team-a
stringData:
  tls.crt: <placeholder>
  tls.key: <placeholder>
---
apiVersion: v1
kind: Secret
metadata:
  name: dev-operator
  namespace: team-a
stringData:
  email: <placeholder>
  password: <placeholder>
  token: <placeholder>
  username: <placeholder>
