# The platform team applies this once. No spec and no Composition can override it.
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: coderplane-policy
data:
  imagePrefixes:
    - ghcr.io/coder
    - ghcr.io/cloudnative-pg
  serviceTypes: [ClusterIP]
  hostSuffixes:
    - "{namespace}.coder.example.com"
  maxReplicas: 3
  maxDatabaseInstances: 3
  maxStorage: 100Gi
