# Coder on a PostgreSQL that you run, so that no database is composed. Store its URL first:
#   kubectl -n coder create secret generic coder-postgres --from-file=uri=./postgres-url
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  accessURL: https://coder.example.com
  database:
    external:
      urlSecretRef:
        name: coder-postgres
