#!/usr/bin/env bash
# Installs Crossplane from its chart and CloudNativePG from its release manifest. Runs in the node.
# Leader election and impatient probes are off: on a busy machine they restart healthy operators.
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

# No managed kind is active by default, which shows that our configuration activates its own.
# The stories edit an XR faster than the default burst allows, and would then wait a minute at each step.
helm upgrade --install crossplane "$CROSSPLANE_SOURCE/cluster/charts/crossplane" \
  --namespace crossplane-system --create-namespace --values - >/dev/null <<END
image: {repository: "$REGISTRY/crossplane", tag: "$CROSSPLANE_VERSION"}
args: [--circuit-breaker-burst=1000]
leaderElection: false
rbacManager: {leaderElection: false}
provider: {defaultActivations: []}
resourcesCrossplane: {limits: {cpu: "2"}}
END

kubectl -n cnpg-system rollout status deployment --timeout 10m >/dev/null
kubectl -n crossplane-system rollout status deployment --timeout 10m >/dev/null
