# Needs a licence. While this exists, no Organization's members are applied.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: OrganizationSync
metadata:
  name: departments
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    field: departments
    assignDefault: true
    mapping:
      - {value: science, to: [research]}
