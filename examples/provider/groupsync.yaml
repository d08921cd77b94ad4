# Needs a licence. Makes and fills a group of the default organization for each team in the claim.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: GroupSync
metadata:
  name: teams
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    field: groups
    regexFilter: ^team-
    autoCreateMissingGroups: true
