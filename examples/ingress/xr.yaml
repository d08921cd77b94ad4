# A public Coder: an Ingress with a certificate from cert-manager, single sign-on, GitHub for
# workspaces, and metrics for the Prometheus Operator. The host is stated once, and gives the access URL.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  expose:
    ingress:
      className: nginx
      host: coder.example.com
      wildcardHost: "*.coder.example.com"
      tls:
        # A wildcard certificate needs an issuer that solves DNS-01 challenges.
        issuerRef:
          kind: ClusterIssuer
          name: letsencrypt
  oidc:
    issuerURL: https://login.example.com
    clientID: coder
    clientSecretRef:
      name: coder-oidc
    emailDomains: [example.com]
  externalAuth:
    - id: github
      type: github
      clientID: coder-workspaces
      clientSecretRef:
        name: coder-github
  bootstrap:
    adminUsers:
      - username: admin
        email: admin@example.com
        loginType: oidc
  metrics:
    enabled: true
    serviceMonitor:
      labels:
        release: prometheus
