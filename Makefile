# `make help` lists the targets. Standard output belongs to their results; progress goes to standard error.
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
SHELL := bash

# One setting for every build, so that they share compiled packages.
export CGO_ENABLED := 0

# The command of this checkout. Targets that users run are calls of it.
coderplane := go run ./cmd/coderplane

include test/tools/tools.mk
include package/package.mk
include hack/release.mk
include test/e2e/e2e.mk
include test/e2e/bench.mk

XR ?= examples/quickstart/xr.yaml

ENGINE ?= in-process

# Values reach the command through the environment, where no shell reads them.
export XR

# $(call flag,NAME,VARIABLE) passes a variable if it is set, and $(call require,VARIABLE,CURE) stops unless it is.
flag = $${$(2):+--$(1)="$$$(2)"}
require = [[ -n $$$(1) ]] || { echo "error: $(1) is empty: $(2)" >&2; exit 1; }

.PHONY: help render test test-unit test-race test-coder lint generate
.PHONY: bench bench-function bench-render bench-provider

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sort | sed -E 's/:.*## /\t/' | expand -t 16

render_in-process := $(coderplane) render
render_crossplane := go run ./hack/render
ifeq ($(ENGINE),crossplane)
render: $(CROSSPLANE_CLI) $(CROSSPLANE_CORE)
endif
render: ## Print what Crossplane composes from XR= [ENGINE=crossplane]
	@$(call require,XR,name the file of a composite or a claim)
	@$(or $(render_$(ENGINE)),$(error ENGINE is "$(ENGINE)": use in-process or crossplane)) -- "$$XR"

test: test-race test-unit ## Run every test that needs no pods

FUNCTION_PACKAGES := ./fn/... ./internal/function/...

test-race:
	CGO_ENABLED=1 go test -race -timeout 30m $(FUNCTION_PACKAGES)

# Tests of whole tools depend on files that Go's test cache doesn't track.
test-unit: $(CROSSPLANE_CLI) $(CROSSPLANE_CORE) $(HELM) $(PROMTOOL) $(ENVTEST)
	go test -count=1 -timeout 30m $$(go list ./... | grep -vxFf <(go list $(FUNCTION_PACKAGES)))

# Only the command line chooses another server, since every Coder workspace has CODER=true in its environment.
ifeq ($(origin CODER),command line)
tested_coders := "$$CODER"
else
tested_coders := '$(ENTERPRISE_CODER)' '$(OLDEST_CODER)'
test-coder: $(ENTERPRISE_CODER) $(OLDEST_CODER)
endif

test-coder: $(POSTGRES) $(TERRAFORM) $(CODER_PROVIDER) ## Run the provider's controllers against both pinned Coder servers [or CODER=], with no cluster
	@failed=0; for coder in $(tested_coders); do \
		path=$$(type -P -- "$$coder") || { echo "error: CODER is \"$$coder\": name an executable coder binary" >&2; exit 1; }; \
		echo "Testing against $$path." >&2; \
		CODER=$$(realpath -- "$$path") go test -count=1 -timeout 30m -tags realcoder -run Real ./internal/coderoptions ./internal/provider || failed=1; \
	done; exit $$failed

# The linter caches findings by content but with absolute paths, so a cache serves only the folder that filled it.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/_output/lint-cache$(CURDIR)
lint: $(GOLANGCI_LINT) $(ACTIONLINT) ## Run golangci-lint, go vet and actionlint
	$(GOLANGCI_LINT) run
	go vet -tags e2e,realcoder ./...
	$(ACTIONLINT)

generate: ## Regenerate XRDs, CRDs, deep copies and the API reference from the Go types, and Coder's options from its source
	go run ./hack/generate
	go run ./hack/options

bench: bench-function bench-render bench-provider bench-e2e ## Measure everything in docs/reference/figures.md; the last part needs root

bench-function: ## Measure the function alone
	go test -run '^$$' -bench . -benchtime 5s ./fn

bench-render: $(CROSSPLANE_CLI) $(CROSSPLANE_CORE) $(HELM) ## Measure the command against Helm, on a fleet, and on its first run
	go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./test/render ./internal/cli/workspaces

bench-provider: $(CODER) $(POSTGRES) $(TERRAFORM) $(ENVTEST) ## Measure the provider
	go test -tags realcoder -run '^$$' -bench 'AtRest|Kinds|RealUsers' -benchtime 1x -timeout 30m ./internal/provider
