# Registers a proxy that runs elsewhere. Copy the key token of the Secret europe-proxy-token to it.
# For a new token:
#   kubectl annotate --overwrite proxyregistration europe coder.m.crossplane.io/regenerate-token="$(date +%s)"
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProxyRegistration
metadata:
  name: europe
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  writeConnectionSecretToRef: {name: europe-proxy-token}
  forProvider:
    name: europe
    displayName: Europe
    icon: /emojis/1f1ea-1f1fa.png
    regenerateToken: OnRequest
