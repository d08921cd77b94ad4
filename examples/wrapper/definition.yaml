# A platform team's own API: a size and an administrator, and nothing else to choose.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: devenvironments.platform.example.com
spec:
  group: platform.example.com
  scope: Namespaced
  names:
    kind: DevEnvironment
    plural: devenvironments
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [adminEmail]
              properties:
                adminEmail:
                  description: Email address of the team's administrator.
                  type: string
                size:
                  description: Size of the team.
                  type: string
                  enum: [small, large]
                  default: small
            status:
              type: object
              properties:
                url:
                  description: URL at which the team signs in.
                  type: string
