# Coder with an administrator and a licence, and nobody at /setup. The load balancer appears only
# once an owner exists. status.adminUsers names the Secret with the first password. Store the licence:
#   kubectl -n coder create secret generic coder-license --from-file=license=./license.jwt
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  service:
    type: LoadBalancer
  bootstrap:
    adminUsers:
      - username: admin
        email: admin@example.com
  licenseSecretRef:
    name: coder-license
