# The rights that `coderplane template test` needs. Whoever has them can run any Terraform with Coder's rights, and hand
# it any Secret of this namespace as a variable.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: template-test
  namespace: coder
rules:
  - apiGroups: [coder.m.crossplane.io]
    resources: [templatetestruns]
    verbs: [create, get, list, delete]
  - apiGroups: [coder.m.crossplane.io]
    resources: [templates, providerconfigs]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: template-test
  namespace: coder
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: template-test}
subjects:
  - {kind: ServiceAccount, name: template-test, namespace: ci}
