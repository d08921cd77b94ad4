#!/usr/bin/env bash
# Installs what only some specs need: cert-manager's controllers, and the Barman Cloud plugin from its manifest.
# Runs in the node.
set -euo pipefail

apply() { kubectl apply --server-side --force-conflicts "$@" >/dev/null; }

apply -f "$CERT_MANAGER_SOURCE/deploy/crds"
kubectl wait -f "$CERT_MANAGER_SOURCE/deploy/crds" --for condition=Established --timeout 10m >/dev/null
apply -f - <<END
{apiVersion: v1, kind: Namespace, metadata: {name: cert-manager}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cert-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: cert-manager, name: default}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cert-manager, namespace: cert-manager}
spec:
  selector: {matchLabels: {app: cert-manager}}
  template:
    metadata: {labels: {app: cert-manager}}
    spec:
      containers: [{name: controller, image: "$REGISTRY/cert-manager"}]
END

# As for the other operators, leader election is off.
sed -e '/- --leader-elect$/d' -e '/initialDelaySeconds:/d' -e 's/periodSeconds: 10$/periodSeconds: 1/' \
  "$BARMAN_PLUGIN_SOURCE/manifest.yaml" | apply -f -
kubectl -n cnpg-system rollout status deployment/barman-cloud --timeout 10m >/dev/null
