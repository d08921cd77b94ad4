# The Compositions need these kinds, also where Crossplane activates none by default.
apiVersion: apiextensions.crossplane.io/v1alpha1
kind: ManagedResourceActivationPolicy
metadata:
  name: coderplane
spec:
  activate: ["*.coder.m.crossplane.io"]
