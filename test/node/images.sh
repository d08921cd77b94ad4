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
# This stands for the image in which a database of the user's own is rehearsed.
crane copy "$REGISTRY/postgresql:$POSTGRES_VERSION" "$REGISTRY/cloudnative-pg/postgresql:18.7-system-trixie"
image "crossplane:$CROSSPLANE_VERSION" -u 65532 --append "$CROSSPLANE_LAYER" --entrypoint crossplane
image "cloudnative-pg/cloudnative-pg:${CNPG_VERSION#v}" -u 65532 --append "$CNPG_LAYER" --entrypoint /manager
image codercom/enterprise-base:ubuntu -u 1000 -w /home/coder # Stands in for the starter template's.

# coder_image VERSION LAYER has the settings of Coder's own image, and those that a server with no route out needs.
coder_image() {
  image "coder/coder:$1" -u 1000 --append "$PROVIDERS_LAYER,$2" --entrypoint /opt/coder,server \
    -w /home/coder -e HOME=/home/coder \
    -e CODER_TELEMETRY_ENABLE=false -e CODER_UPDATE_CHECK=false -e CODER_DERP_SERVER_STUN_ADDRESSES=disable
}
coder_image "$OLDEST_CODER_VERSION" "$OLDEST_CODER_LAYER"
coder_image "$CODER_VERSION" "$CODER_LAYER"

# The default release isn't built here, so the enterprise server that is closest to it stands for it.
crane tag "$REGISTRY/coder/coder:$CODER_VERSION" v2.34.18
