# Needs a licence. Members who aren't listed are removed.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Organization
metadata:
  name: research
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    name: research
    displayName: Research
    members:
      - {user: ada, roles: [organization-admin]}
      - {user: grace}
