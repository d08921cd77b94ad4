# What Crossplane needs, beyond its own rights, for the objects that coderplane composes and reads.
# It can write Deployments, Services, ServiceAccounts, Secrets, ConfigMaps and our own kinds already.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: coderplane:aggregate-to-crossplane
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
  # Composed.
  - apiGroups: [postgresql.cnpg.io]
    resources: [clusters, backups, scheduledbackups]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [barmancloud.cnpg.io]
    resources: [objectstores]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, listenersets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors, podmonitors, prometheusrules]
    verbs: [get, list, watch, create, update, patch, delete]

  # Read. A retained database is also owned by its Namespace.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]

  # Coder's rights over workspaces. With neither escalate nor bind, Crossplane can grant only what it holds.
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [deletecollection]
---
# The provider holds Templates to the policy. Crossplane grants it no such right, and lets no package ask for one.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: coderplane:read-policy
rules:
  - apiGroups: [apiextensions.crossplane.io]
    resources: [environmentconfigs]
    resourceNames: [coderplane-policy]
    verbs: [get]
---
# The provider's ServiceAccount has another name in each revision, and its namespace is wherever Crossplane is.
# The policy holds no secret, so every ServiceAccount may read it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: coderplane:read-policy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: coderplane:read-policy
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:serviceaccounts
---
# The provider compares Coder's workspaces with their pods and volumes, and builds none whose volume is missing. It
# reads the composites to learn in which namespaces a Coder runs workspaces. It watches only the pods of Coder and of
# its database, to report them to the function.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: coderplane:read-workspaces
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list]
  # It keeps the last lines of a test workspace that has failed.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list]
  - apiGroups: [coder.com]
    resources:
      - codercontrolplanes
      - codercontrolplaneclaims
      - coderprovisioners
      - coderprovisionerclaims
      - coderworkspaceaccesses
    verbs: [list]
---
# A pod may hold secrets, so this is only for Crossplane's namespace, whose providers can read every Secret already.
# The command puts in the name of that namespace if it is another.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: coderplane:read-workspaces
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: coderplane:read-workspaces
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:serviceaccounts:crossplane-system
