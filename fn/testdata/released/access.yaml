composed:
  coder-role: Role/coder-access-workspace-perms
  coder-role-binding: RoleBinding/coder-access
composite:
  apiVersion: coder.com/v1alpha1
  kind: CoderWorkspaceAccess
  metadata:
    generation: 1
    name: coder
    namespace: team
    uid: xr
  spec:
    controlPlaneRef:
      name: main
      namespace: platform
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
    observedGeneration: 1
    phase: Ready
    serviceAccount: platform/main
objects:
  Namespace/team:
    apiVersion: v1
    kind: Namespace
    metadata:
      generation: 1
      name: team
      namespace: ""
      uid: uid-1
  Role/coder-access-workspace-perms:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        coder.com/spec-hash: 4ff153d9894fdd5754a0
      generation: 1
      labels:
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/part-of: coder
      name: coder-access-workspace-perms
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderWorkspaceAccess
        name: coder
        uid: xr
      uid: uid-2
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
  RoleBinding/coder-access:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        coder.com/spec-hash: b988761d0c6c5702d13c
      generation: 1
      labels:
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/part-of: coder
      name: coder-access
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: CoderWorkspaceAccess
        name: coder
        uid: xr
      uid: uid-3
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: coder-access-workspace-perms
    subjects:
    - kind: ServiceAccount
      name: main
      namespace: platform
