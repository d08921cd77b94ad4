# warning: CoderControlPlane coder/coder: Secret "coder-postgres" is yours to create. A placeholder stood in for it: pass it with --required if its content matters.
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  generation: 1
  name: coder
  namespace: coder
spec:
  accessURL: https://coder.example.com
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: coder
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      name: coder
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      name: coder-workspace-perms
    - apiVersion: v1
      kind: ConfigMap
      name: coder-db-record
    - apiVersion: v1
      kind: ServiceAccount
      name: coder
    - apiVersion: v1
      kind: Service
      name: coder
  database:
    external:
      urlSecretRef:
        name: coder-postgres
  image: ghcr.io/coder/coder:v2.34.18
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
    message: The database is your own. Its health shows only when a pod starts.
    reason: External
    status: "True"
    type: DatabaseReady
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
    id: external-2ef0bf7888
  image: ghcr.io/coder/coder:v2.34.18
  initializers: []
  observedGeneration: 1
  phase: Ready
  readyReplicas: 1
  specHash: 5a22615cba18e141463b
  url: http://coder.coder.svc.cluster.local
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    coder.com/database: external-2ef0bf7888
    coder.com/highest-version: v2.34.18
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/retained-for: CoderControlPlane/coder
    coder.com/spec-hash: cdd4a6e86dab93d00b34
    crossplane.io/composition-resource-name: coder-database-record
  labels:
    app.kubernetes.io/instance: coder
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-control-plane
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: coder
  name: coder-db-record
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/spec-hash: 0179c494cc60c73f277f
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
        coder.com/database: external-2ef0bf7888
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/secrets-hash: 0ff8b2cdcd0925fb2c9b
        coder.com/template-hash: 2e498a950e3d028b2d5c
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
              name: coder-postgres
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
