# A team's Coder, at https://dev.team-a.coder.example.com. Ask for 200Gi to see the policy refuse it:
#   coderplane render examples/policy/xr.yaml --composition examples/policy/composition.yaml --required examples/policy/required.yaml
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: dev
  namespace: team-a
spec:
  crossplane:
    compositionRef:
      name: codercontrolplane-team
  database:
    storage:
      size: 50Gi
