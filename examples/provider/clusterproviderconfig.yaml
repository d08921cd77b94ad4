# Resources with no providerConfigRef use the ClusterProviderConfig called default. Whoever may
# create them in a listed namespace acts with this token.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  url: https://coder.example.com
  tokenSecretRef: {namespace: coder, name: coder-token}
  caBundleSecretRef: {namespace: coder, name: coder-ca}
  namespaces: [coder, platform]
