#!/usr/bin/env bash
# The steps of `make release`.
set -euo pipefail

stage=_output/stage
rm -rf "${RELEASE_OUTPUT:?}"/coderplane[-_]* $stage/schemas $stage/packages/*.sbom.json

PLATFORMS=${PLATFORMS:-linux/amd64,linux/arm64} OUTPUT=$stage/packages go run ./hack/packages build >/dev/null
# A Configuration serves one registry, so `coderplane install` builds it.
rm $stage/packages/coderplane.xpkg
for package in "$stage"/packages/*.xpkg; do
  syft scan --quiet "docker-archive:$package" --source-name "${package##*/}" --source-version "$VERSION" \
    --output "spdx-json=$package.sbom.json"
done
go run ./cmd/coderplane schema --dir $stage/schemas >/dev/null
go run ./cmd/coderplane schema >$stage/schemas/coderplane.json

goreleaser release --config "$RELEASE_CONFIG" --snapshot --clean >&2

mkdir -p "$RELEASE_OUTPUT"
find _output/goreleaser $stage/packages -maxdepth 1 -type f -name 'coderplane*' -exec cp {} "$RELEASE_OUTPUT" \;
ls -d "$RELEASE_OUTPUT"/*
