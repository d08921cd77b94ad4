apiVersion: meta.pkg.crossplane.io/v1
kind: Provider
metadata:
  name: coderplane-provider
  annotations:
    meta.crossplane.io/description: Manages users, licences, workspace proxies, provisioner keys and templates through Coder's API.
spec:
  crossplane:
    version: ">=v2.4.0-0"
  capabilities: [safe-start]
