# Needs a licence. The group Everyone isn't listed, so it loses its access.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: TemplateACL
metadata:
  name: gpu
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    template: gpu
    organizationRef: {name: research}
    users:
      - {user: ada, role: admin}
    groups:
      - {group: gpu-users, role: use}
