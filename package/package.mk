# Building, pushing and installing the three packages from this checkout. docs/contributing/releasing.md describes the variables.
override OUTPUT := $(or $(OUTPUT),_output/packages)
export REGISTRY VERSION PLATFORMS OUTPUT TIMEOUT

build_packages := go run ./hack/packages build
needs_registry = $(call require,REGISTRY,name one that you can push to and the cluster can pull from)
with_version := export VERSION && VERSION=$$(go run ./hack/packages version)
release_flags := --registry="$$REGISTRY" --version="$$VERSION"
timeout_flag = $(call flag,timeout,TIMEOUT)

.PHONY: packages push install manifests uninstall

packages: ## Build the .xpkg files into _output/packages [REGISTRY= VERSION= PLATFORMS=]
	@[[ -n $$REGISTRY ]] || echo "REGISTRY is not set, so the Configuration looks for the other two in registry.example.com." >&2
	@$(build_packages)

push: ## Build the packages and push them to REGISTRY=
	@$(needs_registry)
	@$(with_version) && $(build_packages) >/dev/null && $(coderplane) push $(release_flags) --packages="$$OUTPUT"

install: ## Push to REGISTRY=, and install or upgrade in the current cluster
	@$(needs_registry)
	@$(with_version) && $(build_packages) >/dev/null && $(coderplane) install $(release_flags) --packages="$$OUTPUT" $(timeout_flag)

manifests: ## Print the install from REGISTRY= as plain YAML
	@$(needs_registry)
	@$(with_version) && $(coderplane) manifests $(release_flags)

uninstall: ## Remove coderplane from the current cluster, once nothing uses it
	@$(coderplane) uninstall $(timeout_flag)
