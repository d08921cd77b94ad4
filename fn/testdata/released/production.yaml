composed:
  coder-backup-schedule-07a537016d: ScheduledBackup/coder-db-07a537016d
  coder-backup-store: ObjectStore/coder-db
  coder-database: Cluster/coder-db
  coder-deployment: Deployment/coder
  coder-disruption-budget: PodDisruptionBudget/coder
  coder-ingress: Ingress/coder
  coder-ingress-certificate: Certificate/coder-ingress
  coder-init-admin-a: User/coder.a
  coder-init-license: License/coder
  coder-init-operator-access: OperatorAccess/coder
  coder-init-template-t: Template/coder.t
  coder-metrics-service: Service/coder-metrics
  coder-pod-certificate: Certificate/coder
  coder-provider-config: ProviderConfig/coder
  coder-role: Role/coder-workspace-perms
  coder-role-binding: RoleBinding/coder
  coder-service: Service/coder
  coder-service-account-coder: ServiceAccount/coder
  coder-service-monitor: ServiceMonitor/coder
composite:
  apiVersion: coder.com/v1alpha1
  kind: CoderControlPlane
  metadata:
    generation: 1
    name: coder
    namespace: team
    uid: xr
  spec:
    bootstrap:
      adminUsers:
      - email: a@example.com
        username: A
    database:
      backup:
        objectStore:
          credentialsSecretRef:
            name: s3
          destinationPath: s3://b/p
        retention: 7d
        schedule: 30 1 * * *
    expose:
      ingress:
        host: a.example.com
        tls:
          issuerRef:
            name: ca
    licenseSecretRef:
      name: l
    metrics:
      enabled: true
      serviceMonitor: {}
    replicas: 2
    templates:
    - files:
        main.tf: one
      name: t
    tls:
      issuerRef:
        name: ca
  status:
    accessURL: https://a.example.com
    adminUsers:
    - passwordSecretName: coder-admin-a
      username: A
    certificateExpiry: "2030-01-01T00:00:00Z"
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
      type: BackupReady
    - message: ""
      reason: Available
      status: "True"
      type: CertificateReady
    - message: ""
      reason: Available
      status: "True"
      type: Exposed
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
    - message: 'The licence lacks high availability: set spec.licenseSecretRef, or
        spec.replicas to 1.'
      reason: NotEntitled
      status: "False"
      type: Licensed
    - message: 'More than one replica needs a licence with high availability: add
        one, or set spec.replicas to 1.'
      reason: Advice
      status: "True"
      type: Warnings
    database:
      id: cluster-f5b6210af9
      lastBackup: coder-db-07a537016d
      serverName: coder-db-d3f174345d
    image: ghcr.io/coder/coder:v2.30.0
    initializers: []
    observedGeneration: 1
    operatorTokenSecretRef:
      key: token
      name: coder-operator
    phase: Ready
    readyReplicas: 2
    url: http://coder.team.svc.cluster.local
objects:
  Backup/coder-db-07a537016d:
    apiVersion: postgresql.cnpg.io/v1
    kind: Backup
    metadata:
      creationTimestamp: "1970-01-01T00:00:18Z"
      generation: 1
      labels:
        cnpg.io/cluster: coder-db
        cnpg.io/scheduled-backup: coder-db-07a537016d
      name: coder-db-07a537016d
      namespace: team
      uid: uid-19
    status:
      phase: completed
  Certificate/coder:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      annotations:
        coder.com/spec-hash: 88c39f1abd27f495e1b4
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
    spec:
      dnsNames:
      - a.example.com
      issuerRef:
        name: ca
      secretName: coder-tls
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
      notAfter: "2030-01-01T00:00:00Z"
  Certificate/coder-ingress:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      annotations:
        coder.com/spec-hash: 1f54d6648c507712c902
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder-ingress
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-6
    spec:
      dnsNames:
      - a.example.com
      issuerRef:
        name: ca
      secretName: coder-ingress-tls
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
      notAfter: "2030-01-01T00:00:00Z"
  Cluster/coder-db:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata:
      annotations:
        coder.com/bootstrapped: "true"
        coder.com/highest-version: v2.30.0
        coder.com/last-image: ghcr.io/coder/coder:v2.30.0
        coder.com/origin: new
        coder.com/retained-for: CoderControlPlane/coder
        coder.com/server-name: coder-db-d3f174345d
        coder.com/spec-hash: 7e4581f987857dd81516
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/part-of: coder
      name: coder-db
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
    spec:
      bootstrap:
        initdb:
          database: coder
          owner: coder
      instances: 1
      plugins:
      - isWALArchiver: true
        name: barman-cloud.cloudnative-pg.io
        parameters:
          barmanObjectName: coder-db
          serverName: coder-db-d3f174345d
      smartShutdownTimeout: 5
      storage:
        size: 5Gi
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
      readyInstances: 1
  Deployment/coder:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        coder.com/last-image: ghcr.io/coder/coder:v2.30.0
        coder.com/spec-hash: 9ec8f8f4fee2ebe253e8
      generation: 2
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
      replicas: 2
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
            coder.com/database: cluster-f5b6210af9
            coder.com/database-secret-hash: 75459053354af74193e1
            coder.com/image: ghcr.io/coder/coder:v2.30.0
            coder.com/secrets-hash: d4f716e35f559760c71a
            coder.com/template-hash: caeafd0ce7e9b501f9e5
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
              value: https://a.example.com
            - name: CODER_HTTP_ADDRESS
              value: 0.0.0.0:8080
            - name: KUBE_POD_IP
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: status.podIP
            - name: CODER_TLS_ADDRESS
              value: 0.0.0.0:8443
            - name: CODER_TLS_ENABLE
              value: "true"
            - name: CODER_TLS_CERT_FILE
              value: /etc/ssl/certs/coder/coder-tls/tls.crt
            - name: CODER_TLS_KEY_FILE
              value: /etc/ssl/certs/coder/coder-tls/tls.key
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
            - containerPort: 8443
              name: https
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
            - mountPath: /etc/ssl/certs/coder/coder-tls
              name: tls-coder-tls
              readOnly: true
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
          - name: tls-coder-tls
            secret:
              secretName: coder-tls
          - emptyDir: {}
            name: coder-tmp
          - emptyDir: {}
            name: coder-cache
    status:
      availableReplicas: 2
      observedGeneration: 2
      readyReplicas: 2
      replicas: 2
      updatedReplicas: 2
  Ingress/coder:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      annotations:
        coder.com/spec-hash: ecf382e31e766ef8d09c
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
      uid: uid-21
    spec:
      rules:
      - host: a.example.com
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
        - a.example.com
        secretName: coder-ingress-tls
  License/coder:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: License
    metadata:
      annotations:
        coder.com/database: cluster-f5b6210af9
        coder.com/initialized: "true"
        coder.com/spec-hash: d1fe800ee3a386761f86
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
      uid: uid-23
    spec:
      forProvider:
        secretRef:
          key: license
          name: l
      managementPolicies:
      - Observe
      - Create
      - Update
      providerConfigRef:
        kind: ProviderConfig
        name: coder
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
  Namespace/team:
    apiVersion: v1
    kind: Namespace
    metadata:
      generation: 1
      name: team
      namespace: ""
      uid: uid-1
  ObjectStore/coder-db:
    apiVersion: barmancloud.cnpg.io/v1
    kind: ObjectStore
    metadata:
      annotations:
        coder.com/retained-for: CoderControlPlane/coder
        coder.com/spec-hash: f9290f4e3d21e707224d
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/part-of: coder
      name: coder-db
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
      uid: uid-2
    spec:
      configuration:
        data:
          compression: gzip
          immediateCheckpoint: true
        destinationPath: s3://b/p
        s3Credentials:
          accessKeyId:
            key: ACCESS_KEY_ID
            name: s3
          secretAccessKey:
            key: ACCESS_SECRET_KEY
            name: s3
        wal:
          compression: gzip
      retentionPolicy: 7d
  OperatorAccess/coder:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: OperatorAccess
    metadata:
      annotations:
        coder.com/database: cluster-f5b6210af9
        coder.com/initialized: "true"
        coder.com/spec-hash: 9f10eebeb8b4c900accf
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
      uid: uid-20
    spec:
      forProvider:
        secretName: coder-operator
        secretOwner:
          apiVersion: postgresql.cnpg.io/v1
          kind: Cluster
          name: coder-db
          uid: uid-3
      managementPolicies:
      - Observe
      - Create
      - Update
      providerConfigRef:
        kind: ProviderConfig
        name: coder
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
  PodDisruptionBudget/coder:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      annotations:
        coder.com/spec-hash: 8a7a8c5a111dd2ac0fa5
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
      uid: uid-5
    spec:
      maxUnavailable: 1
      selector:
        matchLabels:
          app.kubernetes.io/instance: coder
          app.kubernetes.io/name: coder-control-plane
      unhealthyPodEvictionPolicy: AlwaysAllow
  ProviderConfig/coder:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: ProviderConfig
    metadata:
      annotations:
        coder.com/spec-hash: dd2ba622adc28a07c528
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
      uid: uid-9
    spec:
      tokenSecretRef:
        key: token
        name: coder-operator
      url: http://coder.team.svc.cluster.local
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
      uid: uid-10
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
      uid: uid-11
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: coder-workspace-perms
    subjects:
    - kind: ServiceAccount
      name: coder
      namespace: team
  ScheduledBackup/coder-db-07a537016d:
    apiVersion: postgresql.cnpg.io/v1
    kind: ScheduledBackup
    metadata:
      annotations:
        coder.com/spec-hash: bdf276cb6142a91891ee
      creationTimestamp: "1970-01-01T00:00:18Z"
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/part-of: coder
      name: coder-db-07a537016d
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-18
    spec:
      cluster:
        name: coder-db
      immediate: true
      method: plugin
      pluginConfiguration:
        name: barman-cloud.cloudnative-pg.io
      schedule: 0 30 1 * * *
      suspend: false
  Secret/coder-db-app:
    apiVersion: v1
    data:
      uri: cG9zdGdyZXNxbDovL2NvZGVyOnMzY3JldEBjb2Rlci1kYi1ydzo1NDMyL2NvZGVy
    kind: Secret
    metadata:
      generation: 1
      name: coder-db-app
      namespace: team
      uid: uid-15
  Secret/coder-ingress-tls:
    apiVersion: v1
    data:
      tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSFdNSUdKb0FNQ0FRSUNBUUV3QlFZREsyVndNQUF3SWhnUE1EQXdNVEF4TURFd01EQXdNREJhR0E4eU1UTXgKTURJd016QXdNREF3TUZvd0FEQXFNQVVHQXl0bGNBTWhBRmFIbEtMRUNUNGh0VFNXNlpqY0hTUzNTU1V0aDhkTAorQ2ZEVXg3UGErRzVveVF3SWpBZ0JnTlZIUkVCQWY4RUZqQVVnaEpwYzNOMVpXUXVaWGhoYlhCc1pTNWpiMjB3CkJRWURLMlZ3QTBFQTFqMEt4dFo1NjVjWFYrbWJ2LzNISW13WTNyVmdjSGRlWnB1UFYvb0ZLdmk1VkROUE9zMWoKUlh4cFNYSGZJVVplS1VDc0FTQlhpUmF1bEhjaVBDZHNDQT09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
      tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1DNENBUUF3QlFZREsyVndCQ0lFSU5iVmRGMitiRDd6Q3kxVWlCcGw2cE9XTTMvQzl5SjlXM25uYk5peDFia0wKLS0tLS1FTkQgUFJJVkFURSBLRVktLS0tLQo=
    kind: Secret
    metadata:
      annotations:
        cert-manager.io/certificate-name: coder-ingress
      generation: 1
      name: coder-ingress-tls
      namespace: team
      uid: uid-16
  Secret/coder-tls:
    apiVersion: v1
    data:
      tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSFdNSUdKb0FNQ0FRSUNBUUV3QlFZREsyVndNQUF3SWhnUE1EQXdNVEF4TURFd01EQXdNREJhR0E4eU1UTXgKTURJd016QXdNREF3TUZvd0FEQXFNQVVHQXl0bGNBTWhBRmFIbEtMRUNUNGh0VFNXNlpqY0hTUzNTU1V0aDhkTAorQ2ZEVXg3UGErRzVveVF3SWpBZ0JnTlZIUkVCQWY4RUZqQVVnaEpwYzNOMVpXUXVaWGhoYlhCc1pTNWpiMjB3CkJRWURLMlZ3QTBFQTFqMEt4dFo1NjVjWFYrbWJ2LzNISW13WTNyVmdjSGRlWnB1UFYvb0ZLdmk1VkROUE9zMWoKUlh4cFNYSGZJVVplS1VDc0FTQlhpUmF1bEhjaVBDZHNDQT09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
      tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1DNENBUUF3QlFZREsyVndCQ0lFSU5iVmRGMitiRDd6Q3kxVWlCcGw2cE9XTTMvQzl5SjlXM25uYk5peDFia0wKLS0tLS1FTkQgUFJJVkFURSBLRVktLS0tLQo=
    kind: Secret
    metadata:
      annotations:
        cert-manager.io/certificate-name: coder
      generation: 1
      name: coder-tls
      namespace: team
      uid: uid-17
  Service/coder:
    apiVersion: v1
    kind: Service
    metadata:
      annotations:
        coder.com/open-for: cluster-f5b6210af9
        coder.com/spec-hash: 72761648deee95a47acc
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
      uid: uid-12
    spec:
      ports:
      - name: http
        port: 80
        protocol: TCP
        targetPort: http
      - name: https
        port: 443
        protocol: TCP
        targetPort: https
      selector:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/name: coder-control-plane
      type: ClusterIP
  Service/coder-metrics:
    apiVersion: v1
    kind: Service
    metadata:
      annotations:
        coder.com/spec-hash: 45dc64dea4925f9e5c60
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
        coder.com/metrics: coder-metrics
      name: coder-metrics
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-7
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
      uid: uid-13
  ServiceMonitor/coder:
    apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata:
      annotations:
        coder.com/spec-hash: 264b67a7b1470d08cb1a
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
      uid: uid-14
    spec:
      endpoints:
      - port: metrics
      selector:
        matchLabels:
          coder.com/metrics: coder-metrics
  Template/coder.t:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: Template
    metadata:
      annotations:
        coder.com/database: cluster-f5b6210af9
        coder.com/initialized: "true"
        coder.com/spec-hash: cb3aabc3c8ca6f4cd7b3
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder.t
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-24
    spec:
      forProvider:
        files:
          main.tf: one
        name: t
      managementPolicies:
      - Observe
      - Create
      - Update
      providerConfigRef:
        kind: ProviderConfig
        name: coder
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
  User/coder.a:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: User
    metadata:
      annotations:
        coder.com/database: cluster-f5b6210af9
        coder.com/initialized: "true"
        coder.com/spec-hash: e7b57c5a4da2e204e7d7
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-control-plane
        app.kubernetes.io/part-of: coder
      name: coder.a
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderControlPlane
        name: coder
        uid: xr
      uid: uid-22
    spec:
      forProvider:
        email: a@example.com
        generatedPasswordSecretName: coder-admin-a
        loginType: password
        roles:
        - owner
        secretOwner:
          apiVersion: postgresql.cnpg.io/v1
          kind: Cluster
          name: coder-db
          uid: uid-3
        username: A
      managementPolicies:
      - Observe
      - Create
      - Update
      providerConfigRef:
        kind: ProviderConfig
        name: coder
    status:
      atProvider:
        passwordSecretName: coder-admin-a
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
