# `make help` lists the targets. Standard output belongs to their results; progress goes to standard error.
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
SHELL := bash

# One setting for every build, so that they share compiled packages.
export CGO_ENABLED := 0

include test/tools/tools.mk
include package/package.mk
include test/e2e/e2e.mk
include test/e2e/bench.mk
include internal/tool/import/helm.mk

XR ?= examples/quickstart/xr.yaml

# Paths reach the tools through the environment, where no shell reads them.
export XR COMPOSITION OBSERVED REQUIRED CONVERGED VALUES

.PHONY: help render import test test-unit test-race test-coder lint generate bench bench-function bench-render bench-provider

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sort | sed -E 's/:.*## /\t/' | expand -t 16

render: $(CROSSPLANE_CLI) $(CROSSPLANE_CORE) ## Print what Crossplane composes from XR= [COMPOSITION= OBSERVED= REQUIRED= CONVERGED=1]
	@go run ./internal/tool/render

import: ## Print the XR that equals the Helm values in VALUES=
	@go run ./internal/tool/import

test: test-race test-unit ## Run every test that needs no pods

FUNCTION_PACKAGES := ./fn/... $(patsubst %,./internal/%/...,annotation compose observed part plan rollout)

test-race:
	CGO_ENABLED=1 go test -race $(FUNCTION_PACKAGES)

# Tests of whole tools depend on files that Go's test cache doesn't track.
test-unit: $(CROSSPLANE_CLI) $(CROSSPLANE_CORE) $(HELM) $(ENVTEST)
	go test -count=1 -timeout 30m $$(go list ./... | grep -vxFf <(go list $(FUNCTION_PACKAGES)))

test-coder: $(CODER) $(POSTGRES) $(TERRAFORM) ## Run the provider's controllers against a real Coder server, with no cluster
	go test -count=1 -timeout 20m -tags realcoder -run Real ./internal/controller

# The linter caches findings by content but with absolute paths, so a cache serves only the folder that filled it.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/_output/lint-cache$(CURDIR)
lint: $(GOLANGCI_LINT) ## Run golangci-lint and go vet
	$(GOLANGCI_LINT) run
	go vet -tags e2e,realcoder ./...

generate: ## Regenerate XRDs, CRDs, deep copies and the API reference from the Go types
	go run ./internal/tool/generate

bench: bench-function bench-render bench-provider bench-e2e ## Measure everything in docs/figures.md; the last part needs root

bench-function: ## Measure the function alone
	go test -run '^$$' -bench . -benchtime 5s ./fn

bench-render: $(CROSSPLANE_CLI) $(CROSSPLANE_CORE) ## Measure a warm `make render`
	go test -run '^$$' -bench . -benchtime 10x ./test/render

bench-provider: $(CODER) $(POSTGRES) $(TERRAFORM) $(ENVTEST) ## Measure the provider
	go test -tags realcoder -run '^$$' -bench 'AtRest|RealUsers' -benchtime 1x ./internal/controller
