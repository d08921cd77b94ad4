# `make release` runs this after it has built the packages and the schemas into _output/stage.
version: 2
project_name: coderplane
dist: _output/goreleaser

# It is always a snapshot to goreleaser, so that the command has the version of the packages, with or without a tag.
snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/coderplane
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    ldflags:
      - -s -w -X github.com/coderplane/coderplane/internal/cli.version={{ .Version }}
      - -X github.com/coderplane/coderplane/internal/cli.registry={{ envOrDefault "REGISTRY" "" }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: command
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - {src: _output/stage/packages/*.xpkg, dst: packages, strip_parent: true}
      - README.md
      - CHANGELOG.md
      - compositions
      - docs
      - examples
      - package/*/health.yaml
      - package/monitoring
      - package/rbac.yaml
  - id: schemas
    meta: true
    name_template: "coderplane_{{ .Version }}_schemas"
    files:
      - {src: _output/stage/schemas, dst: schemas}

sboms:
  - {artifacts: archive, ids: [command], args: [scan, --quiet, $artifact, --output, spdx-json=$document]}

checksum:
  name_template: "coderplane_{{ .Version }}_checksums.txt"
  extra_files:
    - glob: _output/stage/packages/coderplane-*
