# A database that you run yourself. CloudNativePG writes its URL into the Secret coder-db-app.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: coder-db
  namespace: coder
spec:
  instances: 1
  bootstrap:
    initdb:
      database: coder
      owner: coder
  storage:
    size: 10Gi
