# With the objects that a cluster would return for it, this renders as Ready:
#   coderplane render examples/ready/xr.yaml --observed examples/ready/observed.yaml
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  accessURL: https://coder.example.com
