apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: coderplane
  annotations:
    meta.crossplane.io/description: Runs Coder on Kubernetes, with its PostgreSQL, administrators, proxies and templates, from one manifest.
spec:
  crossplane:
    version: ">=v2.4.0-0"
  # The build puts REGISTRY before each package, and sets its version to that of the configuration.
  dependsOn:
    - apiVersion: pkg.crossplane.io/v1
      kind: Function
      package: coderplane-function
      version: v0.0.0
    - apiVersion: pkg.crossplane.io/v1
      kind: Provider
      package: coderplane-provider
      version: v0.0.0
