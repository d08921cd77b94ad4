composed:
  coder-deployment: Deployment/provisioner-coder
  coder-key-3604d1e382: ProvisionerKey/provisioner-coder-3604d1e382
  coder-provider-config: ProviderConfig/provisioner-coder
  coder-role: Role/provisioner-coder-workspace-perms
  coder-role-binding: RoleBinding/provisioner-coder
  coder-secret-coder-provisioner-key: Secret/coder-provisioner-key
  coder-service-account-provisioner-coder: ServiceAccount/provisioner-coder
composite:
  apiVersion: coder.com/v1alpha1
  kind: CoderProvisioner
  metadata:
    generation: 1
    name: coder
    namespace: team
    uid: xr
  spec:
    controlPlaneRef:
      name: main
    tags:
      a: b
  status:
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
      type: CoderSynced
    - message: ""
      reason: Available
      status: "True"
      type: KeyReady
    - message: ""
      reason: Available
      status: "True"
      type: WorkloadReady
    controlPlaneURL: http://main.team.svc
    image: coder:v2.30.0
    observedGeneration: 1
    phase: Ready
    provisionerKeyName: coder-022ba83f72
    readyReplicas: 1
    secretRef:
      key: key
      name: coder-provisioner-key
objects:
  CoderControlPlane/main:
    apiVersion: coder.com/v1alpha1
    kind: CoderControlPlane
    metadata:
      generation: 1
      name: main
      namespace: team
      uid: uid-2
    status:
      accessURL: https://public.example.com
      image: coder:v2.30.0
      operatorTokenSecretRef:
        key: token
        name: main-operator
      url: http://main.team.svc
  Deployment/provisioner-coder:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        coder.com/last-image: coder:v2.30.0
        coder.com/spec-hash: b4c42263fc17f3b65d01
      generation: 3
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
      name: provisioner-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderProvisioner
        name: coder
        uid: xr
      uid: uid-3
    spec:
      minReadySeconds: 5
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/instance: coder
          app.kubernetes.io/name: coder-provisioner
      strategy:
        rollingUpdate:
          maxSurge: 1
          maxUnavailable: 0
        type: RollingUpdate
      template:
        metadata:
          annotations:
            coder.com/image: coder:v2.30.0
            coder.com/provisioner-key: 3604d1e382
            coder.com/secrets-hash: 66ec71c1d427c0e1d734
            coder.com/template-hash: 7b72db5f73d5120762a1
          labels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-provisioner
            app.kubernetes.io/part-of: coder
            coder.com/deployment: provisioner-coder
        spec:
          containers:
          - args:
            - provisioner
            - start
            command:
            - /opt/coder
            env:
            - name: CODER_URL
              value: http://main.team.svc
            - name: CODER_PROVISIONER_DAEMON_KEY
              valueFrom:
                secretKeyRef:
                  key: key
                  name: coder-provisioner-key
            image: coder:v2.30.0
            imagePullPolicy: IfNotPresent
            name: coder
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
            volumeMounts:
            - mountPath: /tmp
              name: coder-tmp
            - mountPath: /home/coder/.cache
              name: coder-cache
          enableServiceLinks: false
          serviceAccountName: provisioner-coder
          terminationGracePeriodSeconds: 1860
          topologySpreadConstraints:
          - labelSelector:
              matchLabels:
                app.kubernetes.io/instance: coder
                app.kubernetes.io/name: coder-provisioner
            maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
          - labelSelector:
              matchLabels:
                app.kubernetes.io/instance: coder
                app.kubernetes.io/name: coder-provisioner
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
      observedGeneration: 3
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
  ProviderConfig/provisioner-coder:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: ProviderConfig
    metadata:
      annotations:
        coder.com/spec-hash: 381fa07f5f82fc62f0b2
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
      name: provisioner-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderProvisioner
        name: coder
        uid: xr
      uid: uid-5
    spec:
      tokenSecretRef:
        key: token
        name: main-operator
      url: http://main.team.svc
  ProvisionerKey/provisioner-coder-3604d1e382:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: ProvisionerKey
    metadata:
      annotations:
        coder.com/spec-hash: 6a3fc13a8befcc0bb1d7
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
      name: provisioner-coder-3604d1e382
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderProvisioner
        name: coder
        uid: xr
      uid: uid-4
    spec:
      forProvider:
        name: coder-022ba83f72
        tags:
          a: b
      providerConfigRef:
        kind: ProviderConfig
        name: provisioner-coder
      writeConnectionSecretToRef:
        name: provisioner-coder-3604d1e382
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
  Role/provisioner-coder-workspace-perms:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        coder.com/spec-hash: 2f2b6a490c89f5ade978
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
      name: provisioner-coder-workspace-perms
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderProvisioner
        name: coder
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
  RoleBinding/provisioner-coder:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        coder.com/spec-hash: db73719e3be05e5ad8f0
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
      name: provisioner-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderProvisioner
        name: coder
        uid: xr
      uid: uid-7
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: provisioner-coder-workspace-perms
    subjects:
    - kind: ServiceAccount
      name: provisioner-coder
      namespace: team
  Secret/coder-provisioner-key:
    apiVersion: v1
    data:
      key: czNjcmV0cHJvdmlzaW9uZXItY29kZXItMzYwNGQxZTM4Mg==
    kind: Secret
    metadata:
      annotations:
        coder.com/provisioner-key: 3604d1e382
        coder.com/spec-hash: f38175227a8629184893
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
      name: coder-provisioner-key
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderProvisioner
        name: coder
        uid: xr
      uid: uid-10
  Secret/provisioner-coder-3604d1e382:
    apiVersion: v1
    data:
      key: czNjcmV0cHJvdmlzaW9uZXItY29kZXItMzYwNGQxZTM4Mg==
    kind: Secret
    metadata:
      generation: 1
      name: provisioner-coder-3604d1e382
      namespace: team
      uid: uid-9
  ServiceAccount/provisioner-coder:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        coder.com/spec-hash: 451812d356e8b4a98c92
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-provisioner
        app.kubernetes.io/part-of: coder
      name: provisioner-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderProvisioner
        name: coder
        uid: xr
      uid: uid-8
