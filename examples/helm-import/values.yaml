# Values for Coder's Helm chart. xr.yaml is what this prints:
#   coderplane import -n coder examples/helm-import/values.yaml
coder:
  image:
    tag: v2.30.1
  env:
    - name: CODER_PG_CONNECTION_URL
      valueFrom:
        secretKeyRef: {name: coder-db-app, key: uri}
    - name: CODER_ACCESS_URL
      value: http://coder.example.com
  resources:
    requests: {cpu: 10m, memory: 128Mi}
  securityContext:
    capabilities: {drop: [ALL]}
  podLabels:
    example.com/team: platform
  ingress:
    enable: true
    host: coder.example.com
