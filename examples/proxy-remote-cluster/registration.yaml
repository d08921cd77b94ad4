# Apply this in Coder's own cluster, beside the control plane "coder", which has bootstrap on. It
# writes the proxy's token to the Secret singapore-token. Copy that Secret, and no other, to the
# proxy's cluster: the owner's token stays here.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: proxies
  namespace: coder
spec:
  url: http://coder.coder.svc
  tokenSecretRef:
    name: coder-operator
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProxyRegistration
metadata:
  name: singapore
  namespace: coder
spec:
  providerConfigRef:
    kind: ProviderConfig
    name: proxies
  forProvider:
    name: singapore
    displayName: Singapore
    # A new token would lock out the copy, so one is made only when you ask.
    regenerateToken: OnRequest
  writeConnectionSecretToRef:
    name: singapore-token
