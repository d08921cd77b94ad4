# Terraform runs in pods of its own, and not in the server. Their key is made for them.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  bootstrap: {}
  licenseSecretRef:
    name: coder-license
  rbac:
    workspacePerms: false
  extraEnv:
    - name: CODER_PROVISIONER_DAEMONS
      value: "0"
---
apiVersion: coder.com/v1alpha1
kind: CoderProvisioner
metadata:
  name: builds
  namespace: coder
spec:
  controlPlaneRef:
    name: coder
  replicas: 3
  rbac:
    workspacePerms: false
---
apiVersion: coder.com/v1alpha1
kind: CoderWorkspaceAccess
metadata:
  name: builds
  namespace: workspaces
spec:
  provisionerRef:
    name: builds
    namespace: coder
