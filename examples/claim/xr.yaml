# A claim has the same spec as a CoderControlPlane, and gives the same objects in its namespace.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlaneClaim
metadata:
  name: coder
  namespace: coder
spec:
  database:
    storage:
      size: 10Gi
