# The platform team's defaults, which a team's spec may override within the policy.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: codercontrolplane-team
  labels:
    coder.com/profile: team
spec:
  compositeTypeRef:
    apiVersion: coder.com/v1alpha1
    kind: CoderControlPlane
  mode: Pipeline
  pipeline:
    - step: coderplane
      functionRef:
        name: coderplane-function
      input:
        apiVersion: fn.coder.com/v1alpha1
        kind: Settings
        defaults:
          bootstrap:
            enabled: true
          expose:
            ingress:
              className: nginx
              host: "{name}.{namespace}.coder.example.com"
              tls:
                issuerRef:
                  kind: ClusterIssuer
                  name: letsencrypt
