# Coder ends HTTPS itself, behind a load balancer. Store a certificate that covers both names:
#   kubectl -n coder create secret tls coder-tls --cert=./tls.crt --key=./tls.key
# For one from cert-manager, replace secretNames with issuerRef.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  accessURL: https://coder.example.com
  wildcardAccessURL: "*.coder.example.com"
  service:
    type: LoadBalancer
  tls:
    secretNames: [coder-tls]
  bootstrap:
    adminUsers:
      - username: admin
        email: admin@example.com
