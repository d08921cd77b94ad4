# The production Composition: three database instances, resources, bootstrap, and no workspace
# rights in this namespace. It warns until you set a backup.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {name: coder, namespace: coder}
spec:
  crossplane: {compositionSelector: {matchLabels: {coder.com/profile: production}}}
