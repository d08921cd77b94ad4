apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: xworkspaceproxy-default
  labels:
    coder.com/profile: default
spec:
  compositeTypeRef:
    apiVersion: coder.com/v1alpha1
    kind: XWorkspaceProxy
  mode: Pipeline
  pipeline:
    - step: coderplane
      functionRef:
        name: coderplane-function
      input:
        apiVersion: fn.coder.com/v1alpha1
        kind: Settings
