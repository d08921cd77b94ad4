# A proxy with nothing but its token and the address of Coder.
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  name: sydney
  namespace: coder
spec:
  primaryAccessURL: https://coder.example.com
  proxySessionTokenSecretRef:
    name: sydney-token
