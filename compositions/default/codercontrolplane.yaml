apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: codercontrolplane-default
  labels:
    coder.com/profile: default
spec:
  compositeTypeRef:
    apiVersion: coder.com/v1alpha1
    kind: CoderControlPlane
  mode: Pipeline
  pipeline:
    - step: coderplane
      functionRef:
        name: coderplane-function
      input:
        apiVersion: fn.coder.com/v1alpha1
        kind: Settings
