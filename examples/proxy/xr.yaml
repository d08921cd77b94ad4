# A proxy that is registered already. `coder wsproxy create` prints its token; store that first:
#   kubectl -n coder create secret generic sydney-token --from-file=token=./proxy-token
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  name: sydney
  namespace: coder
spec:
  primaryAccessURL: https://coder.example.com
  accessURL: https://sydney.coder.example.com
  proxySessionTokenSecretRef:
    name: sydney-token
