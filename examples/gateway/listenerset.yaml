# Coder on a shared Gateway, with a certificate of its own from the Secret coder-tls. The Gateway's allowedListeners
# must cover this namespace, and its controller must know ListenerSets.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  expose:
    gateway:
      host: coder.example.com
      listenerSet:
        parentRef:
          name: public
          namespace: gateways
        listeners:
          - name: https
            hostname: coder.example.com
            port: 443
            protocol: HTTPS
            tls:
              certificateRefs:
                - name: coder-tls
  bootstrap:
    adminUsers:
      - username: admin
        email: admin@example.com
