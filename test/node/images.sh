#!/usr/bin/env bash
# Assembles the images of all but coderplane and the add-ons in the node's registry. Runs in the node.
set -euo pipefail

path=/usr/local/bin:/usr/bin:/bin

# image NAME FLAGS... derives an image from the base.
image() { crane mutate "$REGISTRY/base" -t "$REGISTRY/$1" "${@:2}"; }

crane append --oci-empty-base -f "$DEBIAN_LAYER" -t "$REGISTRY/base"
image base --set-platform "linux/$(go env GOARCH)" -e "PATH=$path"

image pause:1 -u 65535 --entrypoint sleep,infinity
image "postgresql:$POSTGRES_VERSION" -u 26 -e "PATH=$path:/usr/lib/postgresql/$POSTGRES_VERSION/bin"
image "crossplane:$CROSSPLANE_VERSION" -u 65532 --append "$CROSSPLANE_LAYER" --entrypoint crossplane
image "cloudnative-pg/cloudnative-pg:${CNPG_VERSION#v}" -u 65532 --append "$CNPG_LAYER" --entrypoint /manager
image "coder/coder:$CODER_VERSION" -u 1000 --append "$CODER_LAYER,$PROVIDERS_LAYER" --entrypoint /opt/coder,server \
  -w /home/coder -e HOME=/home/coder \
  -e CODER_TELEMETRY_ENABLE=false -e CODER_UPDATE_CHECK=false -e CODER_DERP_SERVER_STUN_ADDRESSES=disable
image codercom/enterprise-base:ubuntu -u 1000 -w /home/coder # Stands in for the starter template's.

# The same binary stands for other versions, the default among them.
for tag in v2.29.0 v2.30.1 v2.34.18 v2.35.2; do crane tag "$REGISTRY/coder/coder:$CODER_VERSION" $tag; done
