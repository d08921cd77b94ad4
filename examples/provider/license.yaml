# kubectl create secret generic coder-license --from-file=license=license.jwt
apiVersion: coder.m.crossplane.io/v1alpha1
kind: License
metadata:
  name: coder
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    secretRef: {name: coder-license}
