# A CRD of our name that no XRD owns, as coder-k8s installs one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: codercontrolplanes.coder.com
spec:
  group: coder.com
  names: {kind: CoderControlPlane, plural: codercontrolplanes}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object}
