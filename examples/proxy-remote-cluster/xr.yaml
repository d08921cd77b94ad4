# Apply this in the proxy's cluster, with the Secret that registration.yaml wrote in Coder's.
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  name: singapore
  namespace: coder
spec:
  primaryAccessURL: https://coder.example.com
  proxySessionTokenSecretRef:
    name: singapore-token
  expose:
    ingress:
      host: singapore.coder.example.com
      wildcardHost: "*.singapore.coder.example.com"
      tls:
        secretName: singapore-tls
