composed:
  coder-database: Cluster/x1-a-name-that-is-long-enough-to-be-051e800d5a-db
  coder-deployment: Deployment/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
  coder-init-admin-a: User/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added.a
  coder-init-operator-access: OperatorAccess/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
  coder-metrics-service: Service/x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-f21e1bd0c8
  coder-provider-config: ProviderConfig/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
  coder-role: Role/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-workspace-perms
  coder-role-binding: RoleBinding/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
  coder-service: Service/x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-051e800d5a
  coder-service-account-1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added: ServiceAccount/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
composite:
  apiVersion: coder.com/v1alpha1
  kind: CoderControlPlane
  metadata:
    generation: 1
    name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
    namespace: team
    uid: xr
  spec:
    bootstrap:
      adminUsers:
      - email: a@example.com
        username: A
    metrics:
      enabled: true
  status:
    accessURL: http://x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-051e800d5a.team.svc.cluster.local
    adminUsers:
    - passwordSecretName: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-admin-a
      username: A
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
    - message: ""
      reason: Available
      status: "True"
      type: DatabaseReady
    - message: ""
      reason: Available
      status: "True"
      type: Initialized
    - message: ""
      reason: Available
      status: "True"
      type: CoderSynced
    - message: ""
      reason: Available
      status: "True"
      type: WorkloadReady
    database:
      id: cluster-afaec2d5bc
    image: ghcr.io/coder/coder:v2.30.0
    initializers: []
    observedGeneration: 1
    operatorTokenSecretRef:
      key: token
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-operator
    phase: Ready
    readyReplicas: 1
    url: http://x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-051e800d5a.team.svc.cluster.local
objects:
  Cluster/x1-a-name-that-is-long-enough-to-be-051e800d5a-db:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata:
      annotations:
        coder.com/bootstrapped: "true"
        coder.com/highest-version: v2.30.0
        coder.com/last-image: ghcr.io/coder/coder:v2.30.0
        coder.com/origin: new
        coder.com/retained-for: CoderControlPlane/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        coder.com/spec-hash: 0c202f83518f3a70e9ea
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/part-of: coder
      name: x1-a-name-that-is-long-enough-to-be-051e800d5a-db
      namespace: team
      ownerReferences:
      - apiVersion: v1
        kind: Namespace
        name: team
        uid: uid-1
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-2
    spec:
      bootstrap:
        initdb:
          database: coder
          owner: coder
      instances: 1
      storage:
        size: 5Gi
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
      readyInstances: 1
  Deployment/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        coder.com/last-image: ghcr.io/coder/coder:v2.30.0
        coder.com/spec-hash: 235a520d017e7d00e2bc
      generation: 2
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-3
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
          app.kubernetes.io/name: coder-control-plane
      strategy:
        type: Recreate
      template:
        metadata:
          annotations:
            coder.com/database: cluster-afaec2d5bc
            coder.com/database-secret-hash: 088a2382cd023d2f4740
            coder.com/image: ghcr.io/coder/coder:v2.30.0
            coder.com/template-hash: 3134ca3484af570017b7
          labels:
            app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-control-plane
            app.kubernetes.io/part-of: coder
            coder.com/deployment: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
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
                  name: x1-a-name-that-is-long-enough-to-be-051e800d5a-db-app
            - name: CODER_ACCESS_URL
              value: http://x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-051e800d5a.team.svc.cluster.local
            - name: CODER_HTTP_ADDRESS
              value: 0.0.0.0:8080
            - name: KUBE_POD_IP
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: status.podIP
            - name: CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE
              value: "false"
            - name: CODER_PROMETHEUS_ENABLE
              value: "true"
            - name: CODER_PROMETHEUS_ADDRESS
              value: 0.0.0.0:2112
            - name: CODER_DERP_SERVER_RELAY_URL
              value: http://$(KUBE_POD_IP):8080
            image: ghcr.io/coder/coder:v2.30.0
            imagePullPolicy: IfNotPresent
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
            volumeMounts:
            - mountPath: /tmp
              name: coder-tmp
            - mountPath: /home/coder/.cache
              name: coder-cache
          enableServiceLinks: false
          serviceAccountName: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
          terminationGracePeriodSeconds: 1860
          topologySpreadConstraints:
          - labelSelector:
              matchLabels:
                app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
                app.kubernetes.io/name: coder-control-plane
            maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
          - labelSelector:
              matchLabels:
                app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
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
      observedGeneration: 2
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
  OperatorAccess/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: OperatorAccess
    metadata:
      annotations:
        coder.com/database: cluster-afaec2d5bc
        coder.com/initialized: "true"
        coder.com/spec-hash: c0d66a5182d807ec0e16
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-11
    spec:
      forProvider:
        secretName: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-operator
        secretOwner:
          apiVersion: postgresql.cnpg.io/v1
          kind: Cluster
          name: x1-a-name-that-is-long-enough-to-be-051e800d5a-db
          uid: uid-2
      managementPolicies:
      - Observe
      - Create
      - Update
      providerConfigRef:
        kind: ProviderConfig
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
  ProviderConfig/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: ProviderConfig
    metadata:
      annotations:
        coder.com/spec-hash: 6ed31e5f54853876a636
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-5
    spec:
      tokenSecretRef:
        key: token
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-operator
      url: http://x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-051e800d5a.team.svc.cluster.local
  Role/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-workspace-perms:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        coder.com/spec-hash: 3288de5862e13fed36e9
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-workspace-perms
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-6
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
  RoleBinding/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        coder.com/spec-hash: f4c4b8a30ea38fdca715
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-7
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-workspace-perms
    subjects:
    - kind: ServiceAccount
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
      namespace: team
  Secret/x1-a-name-that-is-long-enough-to-be-051e800d5a-db-app:
    apiVersion: v1
    data:
      uri: cG9zdGdyZXNxbDovL2NvZGVyOnMzY3JldEB4MS1hLW5hbWUtdGhhdC1pcy1sb25nLWVub3VnaC10by1iZS0wNTFlODAwZDVhLWRiLXJ3OjU0MzIvY29kZXI=
    kind: Secret
    metadata:
      generation: 1
      name: x1-a-name-that-is-long-enough-to-be-051e800d5a-db-app
      namespace: team
      uid: uid-10
  Service/x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-051e800d5a:
    apiVersion: v1
    kind: Service
    metadata:
      annotations:
        coder.com/open-for: cluster-afaec2d5bc
        coder.com/spec-hash: d4d3c23d039bdefa019a
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-051e800d5a
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-8
    spec:
      ports:
      - name: http
        port: 80
        protocol: TCP
        targetPort: http
      selector:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/name: coder-control-plane
      type: ClusterIP
  Service/x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-f21e1bd0c8:
    apiVersion: v1
    kind: Service
    metadata:
      annotations:
        coder.com/spec-hash: e01dffc277f2739f4013
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
        coder.com/metrics: x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-f21e1bd0c8
      name: x1-a-name-that-is-long-enough-to-be-cut-when-a-suffi-f21e1bd0c8
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-4
    spec:
      clusterIP: None
      ports:
      - name: metrics
        port: 2112
        protocol: TCP
        targetPort: prometheus-http
      selector:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/name: coder-control-plane
  ServiceAccount/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        coder.com/spec-hash: e54e7a5b63f8cac97bd5
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-9
  User/1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added.a:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: User
    metadata:
      annotations:
        coder.com/database: cluster-afaec2d5bc
        coder.com/initialized: "true"
        coder.com/spec-hash: e4fc96df4639c5498fd0
      generation: 1
      labels:
        app.kubernetes.io/instance: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added.a
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
        uid: xr
      uid: uid-12
    spec:
      forProvider:
        email: a@example.com
        generatedPasswordSecretName: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-admin-a
        loginType: password
        roles:
        - owner
        secretOwner:
          apiVersion: postgresql.cnpg.io/v1
          kind: Cluster
          name: x1-a-name-that-is-long-enough-to-be-051e800d5a-db
          uid: uid-2
        username: A
      managementPolicies:
      - Observe
      - Create
      - Update
      providerConfigRef:
        kind: ProviderConfig
        name: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added
    status:
      atProvider:
        passwordSecretName: 1.a-name-that-is-long-enough-to-be-cut-when-a-suffix-is-added-admin-a
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
