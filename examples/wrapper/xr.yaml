# What a team applies.
apiVersion: platform.example.com/v1alpha1
kind: DevEnvironment
metadata:
  name: dev
  namespace: team-a
spec:
  size: large
  adminEmail: admin@example.com
