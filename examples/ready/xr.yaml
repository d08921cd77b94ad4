# With the objects that a cluster would return for it, this renders as Ready:
#   make render XR=examples/ready/xr.yaml OBSERVED=examples/ready/observed.yaml
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  accessURL: https://coder.example.com
