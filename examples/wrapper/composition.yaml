# It composes a CoderControlPlane, and is Ready when that is. The function is
# crossplane-contrib/function-patch-and-transform, installed under that name.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: devenvironment
spec:
  compositeTypeRef:
    apiVersion: platform.example.com/v1alpha1
    kind: DevEnvironment
  mode: Pipeline
  pipeline:
    - step: coder
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: coder
            base:
              apiVersion: coder.com/v1alpha1
              kind: CoderControlPlane
              spec:
                crossplane:
                  compositionRef:
                    name: codercontrolplane-production
                expose:
                  ingress:
                    className: nginx
                    tls: {}
                bootstrap:
                  adminUsers:
                    - username: admin
            patches:
              # A fixed name lets a DevEnvironment that is made again take its database back.
              - fromFieldPath: metadata.name
                toFieldPath: metadata.name
              - fromFieldPath: spec.adminEmail
                toFieldPath: spec.bootstrap.adminUsers[0].email
              - fromFieldPath: spec.size
                toFieldPath: spec.database.storage.size
                transforms:
                  - type: map
                    map: {small: 10Gi, large: 100Gi}
              - type: CombineFromComposite
                combine:
                  variables:
                    - fromFieldPath: metadata.name
                    - fromFieldPath: metadata.namespace
                  strategy: string
                  string:
                    fmt: "%s.%s.coder.example.com"
                toFieldPath: spec.expose.ingress.host
              - type: ToCompositeFieldPath
                fromFieldPath: status.accessURL
                toFieldPath: status.url
