# What a release consists of. .goreleaser.yaml has the command's part, and nothing here publishes.
RELEASE_CONFIG ?= .goreleaser.yaml
RELEASE_OUTPUT ?= _output/release
export RELEASE_CONFIG RELEASE_OUTPUT

.PHONY: release

release: export SYFT_CHECK_FOR_APP_UPDATE := false
release: $(GORELEASER) $(SYFT) ## Build the archives, packages, schemas, SBOMs and checksums into _output/release [VERSION=]
	@$(with_version) && PATH="$(dir $(GORELEASER)):$(dir $(SYFT)):$$PATH" hack/release.sh
