# What a release consists of. .goreleaser.yaml has the command's part.
RELEASE_CONFIG ?= .goreleaser.yaml
RELEASE_OUTPUT ?= _output/release
export RELEASE_CONFIG RELEASE_OUTPUT

.PHONY: release publish

release: export SYFT_CHECK_FOR_APP_UPDATE := false
release: $(GORELEASER) $(SYFT) ## Build the archives, packages, schemas, SBOMs and checksums into _output/release [VERSION= REGISTRY=]
	@$(with_version) && PATH="$(dir $(GORELEASER)):$(dir $(SYFT)):$$PATH" hack/release.sh

# The command of a release installs from the REGISTRY that it was built with, so give both targets the same.
publish: ## Push the packages of the release that was just built to REGISTRY=, and print their digests [VERSION=]
	@$(needs_registry)
	@$(with_version) && $(coderplane) push $(release_flags) --packages=_output/stage/packages
