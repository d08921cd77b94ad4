#!/usr/bin/env bash
# Installs Crossplane from its chart and CloudNativePG from its release manifest. Runs in the node.
# CloudNativePG's leader election and impatient probes are off: on a busy machine they restart a healthy operator.
set -euo pipefail

kubectl apply --server-side --force-conflicts -f "$CNPG_SOURCE/releases/cnpg-${CNPG_VERSION#v}.yaml" >/dev/null
kubectl -n cnpg-system patch deployment cnpg-controller-manager --patch-file /dev/stdin <<END
spec:
  template:
    spec:
      containers:
        - name: manager
          args: [controller, --max-concurrent-reconciles=10, --webhook-port=9443]
          env: [{name: POSTGRES_IMAGE_NAME, value: "$REGISTRY/postgresql:$POSTGRES_VERSION"}]
          livenessProbe: null
          readinessProbe: {timeoutSeconds: 30}
          startupProbe: {periodSeconds: 1, timeoutSeconds: 30, failureThreshold: 600}
END

# Crossplane has its chart's arguments and limits. No managed kind is active by default, which shows that our
# configuration activates its own.
helm upgrade --install crossplane "$CROSSPLANE_SOURCE/cluster/charts/crossplane" \
  --namespace crossplane-system --create-namespace --values - >/dev/null <<END
image: {repository: "$REGISTRY/crossplane", tag: "$CROSSPLANE_VERSION"}
provider: {defaultActivations: []}
END

kubectl -n cnpg-system rollout status deployment --timeout 10m >/dev/null
kubectl -n crossplane-system rollout status deployment --timeout 10m >/dev/null
