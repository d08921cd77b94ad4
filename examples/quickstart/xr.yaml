# A Coder server and its PostgreSQL. The first visitor of /setup becomes the owner.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec: {}
