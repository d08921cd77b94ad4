# Coder behind a Gateway that ends HTTPS, and allows routes from this namespace.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  expose:
    gateway:
      host: coder.example.com
      wildcardHost: "*.coder.example.com"
      parentRefs:
        - name: public
          namespace: gateways
          sectionName: https
  bootstrap:
    adminUsers:
      - username: admin
        email: admin@example.com
