#!/usr/bin/env bash
# Installs what only some specs need: cert-manager's controllers, Traefik for Ingress and Gateway API, the
# Barman Cloud plugin from its manifest, and the Prometheus Operator's CRDs. Runs in the node.
set -euo pipefail

# image NAME USER LAYER ENTRYPOINT
image() { crane mutate "$REGISTRY/base" -t "$REGISTRY/$1" -u "$2" --append "$3" --entrypoint "$4"; }

image cert-manager 65532 "$CERT_MANAGER_LAYER" cert-manager
image traefik 65532 "$TRAEFIK_LAYER" traefik
image "rclone/rclone:$RCLONE_VERSION" 0 "$RCLONE_LAYER" rclone
# The plugin's manifest gives its operator and its sidecar these names.
for name in plugin-barman-cloud{,-sidecar}-testing; do image "cloudnative-pg/$name:main" 26:26 "$BARMAN_PLUGIN_LAYER" /manager; done

apply() { kubectl apply --server-side --force-conflicts "$@" >/dev/null; }

# controller NAME ARGS runs the image of that name in a namespace of that name, with all rights.
controller() {
  apply -f - <<END
{apiVersion: v1, kind: Namespace, metadata: {name: $1}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $1}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: $1, name: default}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: $1, namespace: $1}
spec:
  selector: {matchLabels: {app: $1}}
  template:
    metadata: {labels: {app: $1}}
    spec:
      containers: [{name: controller, image: "$REGISTRY/$1", args: [${2:-}]}]
END
}

apply -f "$CERT_MANAGER_SOURCE/deploy/crds" -f "$GATEWAY_API_SOURCE/config/crd/standard"
for kind in podmonitors prometheusrules servicemonitors; do
  apply -f "$PROMETHEUS_OPERATOR_SOURCE/example/prometheus-operator-crd/monitoring.coreos.com_$kind.yaml"
done
kubectl wait crd --all --for condition=Established --timeout 10m >/dev/null

controller cert-manager
controller traefik '--global.checknewversion=false, "--entrypoints.web.address=:8000", "--entrypoints.websecure.address=:8443",
        --entrypoints.websecure.http.tls=true, --providers.kubernetesgateway, --providers.kubernetesingress,
        --providers.kubernetesingress.ingressendpoint.hostname=traefik.traefik.svc.cluster.local'
apply -f - <<END
apiVersion: v1
kind: Service
metadata: {name: traefik, namespace: traefik}
spec:
  selector: {app: traefik}
  ports: [{name: web, port: 80, targetPort: 8000}, {name: websecure, port: 443, targetPort: 8443}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: traefik}
spec: {controller: traefik.io/ingress-controller}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: traefik}
spec: {controllerName: traefik.io/gateway-controller}
END

# As for the other operators, leader election is off.
sed -e '/- --leader-elect$/d' -e '/initialDelaySeconds:/d' -e 's/periodSeconds: 10$/periodSeconds: 1/' \
  "$BARMAN_PLUGIN_SOURCE/manifest.yaml" | apply -f -
kubectl -n cnpg-system rollout status deployment/barman-cloud --timeout 10m >/dev/null
