apiVersion: meta.pkg.crossplane.io/v1
kind: Provider
metadata:
  name: coderplane-provider
  annotations:
    meta.crossplane.io/description: Manages users, tokens, organizations, groups, licences, proxies, provisioner keys, templates and workspaces through Coder's API.
spec:
  crossplane:
    version: ">=v2.4.0-0"
  capabilities: [safe-start]
