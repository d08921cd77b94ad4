apiVersion: v1
kind: Service
metadata:
  name: coder
  labels: {revision: "{{ .Release.Revision }}", shared: "yes"}
spec:
  sessionAffinity: ClientIP
  ports: [{name: http, port: 80}, {name: old, port: 81}]
{{- if .Values.extra }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: extra
{{- end }}
