# Building, pushing and installing the three packages. docs/install.md describes the variables.
export REGISTRY VERSION PLATFORMS OUTPUT TIMEOUT

packages_tool := go run ./internal/tool/packages

.PHONY: packages push install manifests uninstall

packages: $(CROSSPLANE_CLI) ## Build the .xpkg files into _output/packages [REGISTRY= VERSION= PLATFORMS=]
	@$(packages_tool) build

push: $(CROSSPLANE_CLI) ## Build the packages and push them to REGISTRY=
	@$(packages_tool) push

install: $(CROSSPLANE_CLI) ## Push to REGISTRY=, and install or upgrade in the current cluster
	@$(packages_tool) install

manifests: ## Print the install from REGISTRY= as plain YAML
	@$(packages_tool) manifests

uninstall: ## Remove coderplane from the current cluster, once nothing uses it
	@$(packages_tool) uninstall
