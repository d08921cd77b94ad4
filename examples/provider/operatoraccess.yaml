# Creates the first user of a fresh Coder, and keeps a working token in the Secret coder-token.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: OperatorAccess
metadata:
  name: operator
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    secretName: coder-token
    # For a Coder that has an owner already: a Secret with token, or email and password.
    # credentialsSecretRef: {name: coder-owner}
