# A token with which the `coder` command acts as the administrator of xr.yaml, without a browser.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Token
metadata:
  name: admin
  namespace: coder
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  writeConnectionSecretToRef: {name: admin-token}
  forProvider:
    userRef: {name: coder.admin}
