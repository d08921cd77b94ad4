name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  release:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
      packages: write
      id-token: write
      attestations: write
    env:
      VERSION: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The command that is built here installs from this registry, whose names must be in lower case.
      - run: echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
      - run: make release
      - run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        env:
          TOKEN: ${{ github.token }}
      # Each line of REGISTRY/NAME@DIGEST becomes the output NAME.
      - id: digests
        shell: bash
        run: make -s publish | sed 's|.*/||; s|@|=|' >>"$GITHUB_OUTPUT"
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ env.REGISTRY }}/coderplane-function
          subject-digest: ${{ steps.digests.outputs.coderplane-function }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ env.REGISTRY }}/coderplane-provider
          subject-digest: ${{ steps.digests.outputs.coderplane-provider }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ env.REGISTRY }}/coderplane
          subject-digest: ${{ steps.digests.outputs.coderplane }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: _output/release/*
      # A draft, so that a person writes the notes and publishes it.
      - run: gh release create "$VERSION" --draft --verify-tag _output/release/*
        env:
          GH_TOKEN: ${{ github.token }}
