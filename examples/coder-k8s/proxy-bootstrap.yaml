# A relay that registers itself with an owner's token, from the Secret coder-session.
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  name: frankfurt
  namespace: coder
spec:
  derpOnly: true
  bootstrap:
    coderURL: https://coder.example.com
    credentialsSecretRef:
      name: coder-session
      key: token
    proxyName: eu-central
    displayName: Frankfurt
    generatedTokenSecretName: frankfurt-token
