# Nightly backups to S3, and one before each change of Coder's version. It needs CloudNativePG's
# Barman Cloud plugin, and a Secret with the keys ACCESS_KEY_ID and ACCESS_SECRET_KEY.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  database:
    backup:
      schedule: "0 2 * * *"
      retention: 30d
      objectStore:
        destinationPath: s3://example-backups/coder
        credentialsSecretRef:
          name: backup-credentials
