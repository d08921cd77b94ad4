apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: xcodercontrolplane-production
  labels:
    coder.com/profile: production
spec:
  compositeTypeRef:
    apiVersion: coder.com/v1alpha1
    kind: XCoderControlPlane
  mode: Pipeline
  pipeline:
    - step: coderplane
      functionRef:
        name: coderplane-function
      input:
        apiVersion: fn.coder.com/v1alpha1
        kind: Settings
        warnWithoutBackup: true
        defaults:
          bootstrap:
            enabled: true
          # Workspaces belong in a namespace that has a CoderWorkspaceAccess, away from the database.
          rbac:
            workspacePerms: false
          securityContext:
            readOnlyRootFilesystem: true
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
          database:
            instances: 3
            storage:
              size: 20Gi
            resources:
              requests: {cpu: 500m, memory: 1Gi}
              limits: {memory: 1Gi}
