# Has the Prometheus Operator scrape the provider. Give it the labels by which your Prometheus selects PodMonitors.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: coderplane-provider
  namespace: crossplane-system
  labels:
    release: prometheus
spec:
  selector:
    matchLabels:
      pkg.crossplane.io/provider: coderplane-provider
  podMetricsEndpoints:
    - port: metrics
