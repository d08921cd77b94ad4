# A proxy beside its Coder. It registers itself, and follows the server's version.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  accessURL: https://coder.example.com
  bootstrap: {}
  licenseSecretRef:
    name: coder-license
---
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  name: edge
  namespace: coder
spec:
  controlPlaneRef:
    name: coder
  accessURL: https://edge.coder.example.com
  wildcardAccessURL: "*.edge.coder.example.com"
