# Needs a licence. Each member gets 100 credits for workspaces.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Group
metadata:
  name: gpu-users
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    name: gpu-users
    organizationRef: {name: research}
    quotaAllowance: 100
    members:
      - {user: grace}
