# What runs during an upgrade. The last release must accept it.
apiVersion: v1
kind: Namespace
metadata: {name: upgrade}
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {name: coder, namespace: upgrade}
spec:
  bootstrap:
    adminUsers: [{username: admin, email: admin@example.com}]
  templates:
    - name: empty
      files: {main.tf: 'resource "terraform_data" "workspace" {}'}
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlaneClaim
metadata: {name: claimed, namespace: upgrade}
spec: {}
---
apiVersion: coder.com/v1alpha1
kind: CoderWorkspaceAccess
metadata: {name: coder, namespace: upgrade}
spec:
  controlPlaneRef: {name: elsewhere, namespace: elsewhere}
