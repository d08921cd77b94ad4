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
    - forbidigo
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/hack/lint/rules.go
          failOn: all
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^(\w+\.)?([fF]acts|[oO]bserve\w*)$', msg: a builder gets only a spec and a decision}
        - {pattern: '^annotation\.\w+(\[.*\])?\.Read$', msg: only the Observe stage reads annotations}
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # The folders show the three programs. Each rule says what one of them may not import.
        function:
          files: ["**/fn/*.go", "**/internal/function/**", "!$test"]
          deny:
            - {pkg: github.com/coderplane/coderplane/internal/cli, desc: the function uses nothing of the command}
            - {pkg: github.com/coderplane/coderplane/internal/provider/, desc: the function never dials Coder}
            - {pkg: github.com/coderplane/coderplane/internal/provider$, desc: the function never dials Coder}
        provider:
          files: ["**/provider/*.go", "**/internal/provider/**", "!**/controllertest/**", "!$test"]
          deny:
            - {pkg: github.com/coderplane/coderplane/internal/cli, desc: the provider uses nothing of the command}
            - {pkg: github.com/coderplane/coderplane/internal/function, desc: the provider uses nothing of the function}
        command:
          files: ["**/cmd/**", "**/internal/cli/**"]
          deny:
            - {pkg: github.com/coderplane/coderplane/internal/function/, desc: the command uses only the function's front door}
            - {pkg: github.com/coderplane/coderplane/internal/provider/, desc: the command uses nothing of the provider}
            - {pkg: github.com/coderplane/coderplane/internal/provider$, desc: the command uses nothing of the provider}
        shared:
          files: ["**/apis/**", "**/internal/**", "!**/internal/{cli,function,provider}/**", "!$test"]
          deny:
            - {pkg: github.com/coderplane/coderplane/internal/cli, desc: what programs share uses none of them}
            - {pkg: github.com/coderplane/coderplane/internal/function, desc: what programs share uses none of them}
            - {pkg: github.com/coderplane/coderplane/internal/provider/, desc: what programs share uses none of them}
            - {pkg: github.com/coderplane/coderplane/internal/provider$, desc: what programs share uses none of them}
        codersdk:
          files: ["**/fn/*.go", "**/apis/**", "**/cmd/**", "**/internal/**", "!**/internal/provider/**"]
          deny:
            - {pkg: github.com/coder/coder, desc: codersdk is AGPL and large; only the provider links it}
        pure:
          files: ["**/internal/**", "!**/internal/{cli,provider}/**", "!**/internal/function/*.go", "!$test"]
          deny:
            - {pkg: google.golang.org/protobuf, desc: only the function's front door sees protobuf}
            - {pkg: github.com/crossplane/function-sdk-go, desc: only the function's front door sees protobuf}
            - {pkg: math/rand, desc: the same request gives the same bytes}
            - {pkg: crypto/rand, desc: the provider makes every secret}
            - {pkg: net/http, desc: the function has no network}
        stages:
          files:
            - "**/internal/function/{compose,part}/*/*.go"
            - "!**/{observe,observe_*,controlplane,proxy,provisioner,workspaceaccess}.go"
            - "!$test"
          deny:
            - {pkg: github.com/coderplane/coderplane/internal/function/observed, desc: only the Observe stage looks at the cluster}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit, lll, forbidigo]}
      # Markers and tags can't be wrapped.
      - {linters: [lll], source: '// \+kubebuilder|`(arg|cmd|json|default|env|help|short):'}
      - {linters: [forbidigo], text: a builder, path-except: 'internal/function/(compose|part)/\w+/build\w*\.go'}
      - {linters: [forbidigo], text: Observe stage, path: 'observe(_\w+)?\.go|internal/(function/observed|cli)/'}
      # crossplane-runtime's recorder takes only the older events API.
      - {linters: [staticcheck], text: "SA1019: .*GetEventRecorderFor"}
      # Its successor, the service account, needs a licence, and Coder 2.30 has none.
      - {linters: [staticcheck], text: "SA1019: .*LoginTypeNone"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/coderplane/coderplane]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
