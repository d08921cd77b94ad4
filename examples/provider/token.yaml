# Give the Secret coder-ci to a job with envFrom, and its `coder` command is signed in as the user ci.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Token
metadata:
  name: ci
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  writeConnectionSecretToRef: {name: coder-ci}
  forProvider:
    user: ci
    lifetime: 24h
    overlap: 2h
