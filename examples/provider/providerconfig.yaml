# How the other examples reach Coder. Let operatoraccess.yaml write the Secret, or make it yourself:
#   kubectl create secret generic coder-token --from-literal=token="$(coder tokens create)"
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: coder
spec:
  url: https://coder.example.com
  tokenSecretRef: {name: coder-token}
