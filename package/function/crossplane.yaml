apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: coderplane-function
  annotations:
    meta.crossplane.io/description: Composes Coder servers, their databases, workspace proxies and provisioners.
spec:
  crossplane:
    version: ">=v2.4.0-0"
  capabilities: [composition]
