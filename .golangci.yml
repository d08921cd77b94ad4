version: "2"
run:
  build-tags: [e2e, realcoder]
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        function:
          files: ["**/fn/*.go", "**/apis/**", "**/internal/plan/**", "**/internal/compose/**", "**/internal/part/**"]
          deny:
            - {pkg: github.com/coder/coder, desc: codersdk is AGPL and large; only the provider links it}
            - {pkg: github.com/coderplane/coderplane/internal/coder, desc: the function never dials Coder}
            - {pkg: github.com/coderplane/coderplane/internal/controller, desc: the function never dials Coder}
        pure:
          files: ["**/internal/plan/**", "**/internal/compose/**", "**/internal/part/**", "!$test"]
          deny:
            - {pkg: google.golang.org/protobuf, desc: only fn sees protobuf}
            - {pkg: github.com/crossplane/function-sdk-go, desc: only fn sees protobuf}
            - {pkg: math/rand, desc: the same request gives the same bytes}
            - {pkg: crypto/rand, desc: the provider makes every secret}
            - {pkg: net/http, desc: the function has no network}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit]}
      # crossplane-runtime's recorder takes only the older events API.
      - {linters: [staticcheck], text: "SA1019: .*GetEventRecorderFor"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/coderplane/coderplane]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
