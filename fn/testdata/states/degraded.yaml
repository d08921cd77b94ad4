conditions:
- reason: Valid
  status: STATUS_CONDITION_TRUE
  target: TARGET_COMPOSITE_AND_CLAIM
  type: SpecValid
- reason: Available
  status: STATUS_CONDITION_TRUE
  target: TARGET_COMPOSITE_AND_CLAIM
  type: ObjectsOwned
- reason: Available
  status: STATUS_CONDITION_TRUE
  target: TARGET_COMPOSITE_AND_CLAIM
  type: ObjectsApplied
- message: 'Cluster "coder-db" has no ready primary: kubectl describe clusters.postgresql.cnpg.io/coder-db
    says why.'
  reason: DatabaseUnavailable
  status: STATUS_CONDITION_FALSE
  target: TARGET_COMPOSITE_AND_CLAIM
  type: DatabaseReady
- reason: Available
  status: STATUS_CONDITION_TRUE
  target: TARGET_COMPOSITE_AND_CLAIM
  type: WorkloadReady
desired:
  composite:
    resource:
      status:
        accessURL: http://coder.team.svc.cluster.local
        database:
          clusterName: coder-db
          id: cluster-afaec2d5bc
        image: ghcr.io/coder/coder:v2.34.18
        initializers: []
        message: 'Cluster "coder-db" has no ready primary: kubectl describe clusters.postgresql.cnpg.io/coder-db
          says why.'
        observedGeneration: 1
        phase: Degraded
        readyReplicas: 1
        reason: DatabaseUnavailable
        specHash: ca3d163bab0553818272
        url: http://coder.team.svc.cluster.local
  resources:
    coder-database:
      ready: READY_FALSE
      resource:
        apiVersion: postgresql.cnpg.io/v1
        kind: Cluster
        metadata:
          annotations:
            coder.com/edits: '{"applied":{}}'
            coder.com/highest-version: v2.34.18
            coder.com/last-image: ghcr.io/coder/coder:v2.34.18
            coder.com/origin: new
            coder.com/retained-for: CoderControlPlane/coder
            coder.com/spec-hash: 278fabac6b5d7e98a880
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
    coder-deployment:
      ready: READY_TRUE
      resource:
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          annotations:
            coder.com/last-image: ghcr.io/coder/coder:v2.34.18
            coder.com/revision: "3"
            coder.com/spec-hash: 684f0c15753b7510f930
          labels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-control-plane
            app.kubernetes.io/part-of: coder
          name: coder
          namespace: team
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
                coder.com/database: cluster-afaec2d5bc
                coder.com/database-secret-hash: 75459053354af74193e1
                coder.com/image: ghcr.io/coder/coder:v2.34.18
                coder.com/template-hash: 773663bce1a712a4e9bb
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
    coder-role:
      ready: READY_TRUE
      resource:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata:
          annotations:
            coder.com/spec-hash: dce0861878d89bf35e83
          labels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-control-plane
            app.kubernetes.io/part-of: coder
          name: coder-workspace-perms
          namespace: team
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
    coder-role-binding:
      ready: READY_TRUE
      resource:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata:
          annotations:
            coder.com/spec-hash: ed05ef0c8ad317af8d68
          labels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-control-plane
            app.kubernetes.io/part-of: coder
          name: coder
          namespace: team
        roleRef:
          apiGroup: rbac.authorization.k8s.io
          kind: Role
          name: coder-workspace-perms
        subjects:
        - kind: ServiceAccount
          name: coder
          namespace: team
    coder-service:
      ready: READY_TRUE
      resource:
        apiVersion: v1
        kind: Service
        metadata:
          annotations:
            coder.com/spec-hash: 003f14b9d5c2721a05e2
          labels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-control-plane
            app.kubernetes.io/part-of: coder
          name: coder
          namespace: team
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
    coder-service-account-coder:
      ready: READY_TRUE
      resource:
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          annotations:
            coder.com/spec-hash: ea500161902840dc1c87
          labels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-control-plane
            app.kubernetes.io/part-of: coder
          name: coder
          namespace: team
meta:
  ttl: 10s
requirements:
  resources:
    apiextensions.crossplane.io/v1beta1/EnvironmentConfig//coderplane-policy:
      apiVersion: apiextensions.crossplane.io/v1beta1
      kind: EnvironmentConfig
      matchName: coderplane-policy
    v1/Secret/team/coder-db-app:
      apiVersion: v1
      kind: Secret
      matchName: coder-db-app
      namespace: team
    v1/Secret/team/coder.com/pod-of-cluster=coder-db:
      apiVersion: v1
      kind: Secret
      matchLabels:
        labels:
          coder.com/pod-of-cluster: coder-db
      namespace: team
    v1/Service/default/kubernetes:
      apiVersion: v1
      kind: Service
      matchName: kubernetes
      namespace: default
