# warning: CoderControlPlane coder/coder: Secret "coder-github" is yours to create. A placeholder stood in for it: pass it with --required if its content matters.
# warning: CoderControlPlane coder/coder: Secret "coder-oidc" is yours to create. A placeholder stood in for it: pass it with --required if its content matters.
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
      loginType: oidc
      username: admin
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: coder
    - apiVersion: cert-manager.io/v1
      kind: Certificate
      name: coder-ingress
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
      kind: ServiceMonitor
      name: coder
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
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
    - apiVersion: v1
      kind: Service
      name: coder-metrics
  expose:
    ingress:
      className: nginx
      host: coder.example.com
      tls:
        issuerRef:
          kind: ClusterIssuer
          name: letsencrypt
      wildcardHost: '*.coder.example.com'
  externalAuth:
  - clientID: coder-workspaces
    clientSecretRef:
      name: coder-github
    id: github
    type: github
  metrics:
    enabled: true
    serviceMonitor:
      labels:
        release: prometheus
  oidc:
    clientID: coder
    clientSecretRef:
      name: coder-oidc
    emailDomains:
    - example.com
    issuerURL: https://login.example.com
status:
  accessURL: https://coder.example.com
  adminUsers:
  - username: admin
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
  specHash: 47e41b3b6b655d875f23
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
    coder.com/spec-hash: e838f57b2b25cedcadc6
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
        coder.com/secrets-hash: 201fb37af3be8c30fa31
        coder.com/template-hash: 47ed062b0a3ff0d9331a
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
        - name: CODER_WILDCARD_ACCESS_URL
          value: '*.coder.example.com'
        - name: CODER_HTTP_ADDRESS
          value: 0.0.0.0:8080
        - name: KUBE_POD_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE
          value: "false"
        - name: CODER_OIDC_ISSUER_URL
          value: https://login.example.com
        - name: CODER_OIDC_CLIENT_ID
          value: coder
        - name: CODER_OIDC_CLIENT_SECRET
          valueFrom:
            secretKeyRef:
              key: clientSecret
              name: coder-oidc
        - name: CODER_OIDC_EMAIL_DOMAIN
          value: example.com
        - name: CODER_EXTERNAL_AUTH_0_ID
          value: github
        - name: CODER_EXTERNAL_AUTH_0_TYPE
          value: github
        - name: CODER_EXTERNAL_AUTH_0_CLIENT_ID
          value: coder-workspaces
        - name: CODER_EXTERNAL_AUTH_0_CLIENT_SECRET
          valueFrom:
            secretKeyRef:
              key: clientSecret
              name: coder-github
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
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    coder.com/spec-hash: cdaed41f1878c07fcefb
    crossplane.io/composition-resource-name: coder-ingress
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
  ingressClassName: nginx
  rules:
  - host: coder.example.com
    http:
      paths:
      - backend:
          service:
            name: coder
            port:
              name: http
        path: /
        pathType: Prefix
  - host: '*.coder.example.com'
    http:
      paths:
      - backend:
          service:
            name: coder
            port:
              name: http
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - coder.example.com
    - '*.coder.example.com'
    secretName: coder-ingress-tls
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  annotations:
    coder.com/spec-hash: a1a5cc58827b11f6a61e
    crossplane.io/composition-resource-name: coder-ingress-certificate
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder-ingress
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: CoderControlPlane
    name: coder
    uid: e720bafa-487e-5d38-9642-8b014cec12b1
spec:
  dnsNames:
  - coder.example.com
  - '*.coder.example.com'
  issuerRef:
    kind: ClusterIssuer
    name: letsencrypt
  secretName: coder-ingress-tls
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: User
metadata:
  annotations:
    coder.com/database: cluster-51e1c33c87
    coder.com/initialized: "true"
    coder.com/spec-hash: e34320827d098acf8ddf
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
    loginType: oidc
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
    coder.com/open-for: cluster-51e1c33c87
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
  name: coder-ingress-tls
  namespace: coder
stringData:
  tls.crt: <placeholder>
  tls.key: <placeholder>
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
