# Needs a licence. Lets the platform team administer the templates of the default organization.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: RoleSync
metadata:
  name: roles
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    field: groups
    mapping:
      - {value: team-platform, to: [organization-template-admin]}
