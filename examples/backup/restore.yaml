# A new control plane from the backups of xr.yaml, as they were at a point in time. It has no
# provisioner, no workspace rights and no routes until you set database.recovery.promote.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: restored
  namespace: coder
spec:
  # Use the version that last ran on the source: its status.image.
  image: ghcr.io/coder/coder:v2.34.18
  database:
    recovery:
      targetTime: "2026-01-31T09:00:00Z"
      objectStore:
        destinationPath: s3://example-backups/coder
        # Use the source's status.database.serverName.
        serverName: coder-db-f3855488ea
        credentialsSecretRef:
          name: backup-credentials
