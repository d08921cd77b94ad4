composed:
  coder-database-record: ConfigMap/coder-db-record
  coder-deployment: Deployment/coder
  coder-role: Role/coder-workspace-perms
  coder-role-binding: RoleBinding/coder
  coder-service: Service/coder
  coder-service-account-coder: ServiceAccount/coder
composite:
  apiVersion: coder.com/v1alpha1
  kind: CoderControlPlane
  metadata:
    generation: 1
    name: coder
    namespace: team
    uid: xr
  spec:
    database:
      external:
        urlSecretRef:
          name: db
  status:
    accessURL: http://coder.team.svc.cluster.local
    conditions:
    - message: ""
      reason: Valid
      status: "True"
      type: SpecValid
    - message: ""
      reason: Available
      status: "True"
      type: ObjectsOwned
    - message: ""
      reason: Available
      status: "True"
      type: ObjectsApplied
    - message: The database is your own. Its health shows only when a pod starts.
      reason: External
      status: "True"
      type: DatabaseReady
    - message: ""
      reason: Available
      status: "True"
      type: WorkloadReady
    database:
      id: external-d3dca0fb58
    image: ghcr.io/coder/coder:v2.30.0
    initializers: []
    observedGeneration: 1
    phase: Ready
    readyReplicas: 1
    url: http://coder.team.svc.cluster.local
objects:
  ConfigMap/coder-db-record:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      annotations:
        coder.com/database: external-d3dca0fb58
        coder.com/highest-version: v2.30.0
        coder.com/last-image: ghcr.io/coder/coder:v2.30.0
        coder.com/retained-for: CoderControlPlane/coder
        coder.com/spec-hash: 9790326fd59e1562790f
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder-db-record
      namespace: team
      ownerReferences:
      - apiVersion: v1
        kind: Namespace
        name: team
        uid: uid-1
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-3
  Deployment/coder:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        coder.com/last-image: ghcr.io/coder/coder:v2.30.0
        coder.com/spec-hash: 4e1fc5d820472808c662
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-4
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/instance: coder
          app.kubernetes.io/name: coder-control-plane
      strategy:
        type: Recreate
      template:
        metadata:
          annotations:
            coder.com/database: external-d3dca0fb58
            coder.com/image: ghcr.io/coder/coder:v2.30.0
            coder.com/secrets-hash: 9ed9ab8e813bfbaed6e1
            coder.com/template-hash: 381c2de2200c410c795e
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
                  name: db
            - name: CODER_ACCESS_URL
              value: http://coder.team.svc.cluster.local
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
            image: ghcr.io/coder/coder:v2.30.0
            imagePullPolicy: IfNotPresent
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
    status:
      availableReplicas: 1
      observedGeneration: 1
      readyReplicas: 1
      replicas: 1
      updatedReplicas: 1
  Namespace/team:
    apiVersion: v1
    kind: Namespace
    metadata:
      generation: 1
      name: team
      namespace: ""
      uid: uid-1
  Role/coder-workspace-perms:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        coder.com/spec-hash: dce0861878d89bf35e83
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder-workspace-perms
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-5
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
  RoleBinding/coder:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        coder.com/spec-hash: ed05ef0c8ad317af8d68
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-6
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: coder-workspace-perms
    subjects:
    - kind: ServiceAccount
      name: coder
      namespace: team
  Secret/db:
    apiVersion: v1
    data:
      uri: cG9zdGdyZXM6Ly9jb2Rlcjpzbz93aGF0QGRiLmV4YW1wbGUuY29tL2NvZGVy
    kind: Secret
    metadata:
      generation: 1
      name: db
      namespace: team
      uid: uid-2
  Service/coder:
    apiVersion: v1
    kind: Service
    metadata:
      annotations:
        coder.com/spec-hash: 003f14b9d5c2721a05e2
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-7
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
  ServiceAccount/coder:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        coder.com/spec-hash: ea500161902840dc1c87
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-8
