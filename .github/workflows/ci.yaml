name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        check: [.ci/run, make e2e-deps e2e]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The upgrade test builds the last release.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The test node needs Debian's containerd, which Docker's own conflicts with, and debootstrap needs Debian's keys.
      - run: sudo apt-get update -q && sudo apt-get remove -qy containerd.io && sudo apt-get install -qy debian-archive-keyring
      - run: sudo env PATH="$PATH" sh -c 'git config --global --add safe.directory "$PWD" && ${{ matrix.check }}'
