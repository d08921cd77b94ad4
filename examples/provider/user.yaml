# An owner, whose first password appears in the Secret admin-password.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: User
metadata:
  name: admin
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  # Without Delete, the account stays when this resource goes.
  managementPolicies: [Observe, Create, Update]
  forProvider:
    username: admin
    email: admin@example.com
    roles: [owner]
    generatedPasswordSecretName: admin-password
