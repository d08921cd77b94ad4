# Metrics and alerts for Coder, its database, its backups and its licence. It needs the Prometheus Operator, and
# podmonitor.yaml once for the cluster. The label release is how kube-prometheus-stack selects what is its own.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  bootstrap:
    adminUsers: [{username: admin, email: admin@example.com}]
  licenseSecretRef:
    name: coder-license
  metrics:
    enabled: true
    serviceMonitor:
      labels: {release: prometheus}
    alerts:
      labels: {release: prometheus}
  database:
    metrics:
      enabled: true
      labels: {release: prometheus}
    backup:
      objectStore:
        destinationPath: s3://example-backups/coder
        credentialsSecretRef:
          name: backup-credentials
