# Give the key `key` of the Secret europe-provisioner-key to `coder provisioner start`, as CODER_PROVISIONER_DAEMON_KEY.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProvisionerKey
metadata:
  name: europe
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  writeConnectionSecretToRef: {name: europe-provisioner-key}
  forProvider:
    name: europe
    tags: {region: europe}
