# End-to-end tests, and the node that they run on. docs/contributing/testing.md describes both.
COREDNS_VERSION := 1.8.4
CRANE_VERSION := 0.21.6
export RCLONE_VERSION := 1.73.3
TRAEFIK_VERSION := 3.7.1
# Only its CRDs are used, as in test/fixture.
PROMETHEUS_OPERATOR := github.com/prometheus-operator/prometheus-operator@v0.89.0
COREDNS := $(CACHE)/coredns-$(COREDNS_VERSION)/bin/coredns
CRANE := $(CACHE)/crane-$(CRANE_VERSION)/bin/crane
RCLONE := $(CACHE)/rclone-$(RCLONE_VERSION)/bin/rclone
TRAEFIK := $(CACHE)/traefik-$(TRAEFIK_VERSION)/bin/traefik
NODE_DEBIAN_PACKAGES := containerd runc containernetworking-plugins iptables iproute2 conntrack debootstrap procps

LAYERS := $(CACHE)/layers/$(firstword $(shell cksum <test/node/layer.sh))
DEBIAN_PACKAGES := postgresql-$(POSTGRES_VERSION),ca-certificates,curl,locales,barman-cli-cloud
DEBIAN_LAYER := $(LAYERS)/debian-$(firstword $(shell cksum <<<'$(DEBIAN_PACKAGES)')).tar.gz
CROSSPLANE_LAYER := $(LAYERS)/crossplane-$(CROSSPLANE_VERSION).tar.gz
CNPG_LAYER := $(LAYERS)/cnpg-$(CNPG_VERSION).tar.gz
CODER_LAYER_SUFFIX := terraform-$(TERRAFORM_VERSION)-$(firstword $(shell cksum <test/node/coder.sh)).tar.gz
CODER_LAYER := $(LAYERS)/coder-$(CODER_VERSION)-$(CODER_LAYER_SUFFIX)
OLDEST_CODER_LAYER := $(LAYERS)/coder-$(OLDEST_CODER_VERSION)-$(CODER_LAYER_SUFFIX)
PROVIDERS_LAYER := $(LAYERS)/providers-coder-$(CODER_PROVIDER_VERSION)-kubernetes-$(KUBERNETES_PROVIDER_VERSION).tar.gz
BARMAN_PLUGIN_LAYER := $(LAYERS)/plugin-barman-cloud-$(BARMAN_PLUGIN_VERSION).tar.gz
CERT_MANAGER_LAYER := $(LAYERS)/cert-manager-$(CERT_MANAGER_BUILD).tar.gz
RCLONE_LAYER := $(LAYERS)/rclone-$(RCLONE_VERSION).tar.gz
TRAEFIK_LAYER := $(LAYERS)/traefik-$(TRAEFIK_VERSION).tar.gz

# The releases that `make e2e` upgrades from.
export RELEASE_COMMITS := 51f52571c95c4226b002fdcdf8af71ea9725ab97 16019ab3d6477220fb868ca498f0ffe16d2ffc92

DEV_DIR ?= $(or $(TMPDIR),/tmp)/coderplane-dev
E2E_PARALLEL ?= 3

# The tests to run, and the command for dev-run. They reach the scripts through the environment, where no shell reads them.
override RUN := $(value RUN)
override CMD := $(value CMD)
export RUN CMD E2E_REGISTRY E2E_PARALLEL E2E_KEEP

# $(call source,TOOL,MODULE) is the folder of a module that a tool module pins, or of MODULE@VERSION.
source = $$(cd test/tools/$(1) && GOTOOLCHAIN=auto go mod download $(2) && GOTOOLCHAIN=auto go list -m -f '{{.Dir}}' $(2))

node_tools := $(KUBERNETES) $(HELM) $(COREDNS) $(CRANE)
layers := DEBIAN_LAYER CROSSPLANE_LAYER CNPG_LAYER CODER_LAYER OLDEST_CODER_LAYER PROVIDERS_LAYER
addon_layers := BARMAN_PLUGIN_LAYER CERT_MANAGER_LAYER RCLONE_LAYER TRAEFIK_LAYER
node_inputs := $(node_tools) $(CROSSPLANE_CLI) $(foreach v,$(layers),$($(v)))
node_env = PATH="$(subst / ,:,$(dir $(node_tools) $(ENTERPRISE_CODER)) )$$PATH:/usr/sbin:/sbin" \
	$(foreach v,POSTGRES_VERSION CROSSPLANE_VERSION CNPG_VERSION CODER_VERSION OLDEST_CODER_VERSION $(layers) $(addon_layers),$(v)='$($(v))') \
	CROSSPLANE_SOURCE="$(call source,crossplane,github.com/crossplane/crossplane/v2)" \
	CNPG_SOURCE="$(call source,cnpg,github.com/cloudnative-pg/cloudnative-pg)" \
	BARMAN_PLUGIN_SOURCE="$(call source,addons,github.com/cloudnative-pg/plugin-barman-cloud)" \
	GATEWAY_API_SOURCE="$(call source,addons,sigs.k8s.io/gateway-api)" \
	PROMETHEUS_OPERATOR_SOURCE="$(call source,addons,$(PROMETHEUS_OPERATOR))" \
	CERT_MANAGER_SOURCE="$(call source,addons,github.com/cert-manager/cert-manager)"
dev = $(node_env) NODE_DIR='$(DEV_DIR)' test/e2e/cluster.sh

.PHONY: e2e e2e-tools e2e-addons e2e-deps fetch-tools build-tools dev dev-install dev-test dev-run dev-down

# The tools of .ci/run, in two sets that it makes side by side.
fetch-tools: $(node_tools) $(DEBIAN_LAYER) $(TERRAFORM) $(KUBERNETES_PROVIDER) $(POSTGRES) $(GORELEASER) $(SYFT) $(GOLANGCI_LINT)
build-tools: $(CROSSPLANE_CORE) $(CROSSPLANE_CLI) $(CNPG) $(ENTERPRISE_CODER) $(OLDEST_CODER) $(CODER_PROVIDER)

e2e-tools: $(node_inputs) $(CODER) $(GORELEASER) $(SYFT)

# Built when a story first needs them.
e2e-addons: $(foreach v,$(addon_layers),$($(v)))

ifeq ($(E2E_REGISTRY),)
e2e: e2e-tools ## Run the end-to-end tests [RUN=] on a node of their own, as root; or with E2E_REGISTRY=, on the current cluster
	@$(node_env) test/e2e/cluster.sh e2e
else
e2e:
	@$(MAKE) --no-print-directory install REGISTRY="$$E2E_REGISTRY"
	go test -tags e2e -count 1 -v -timeout 60m -parallel "$$E2E_PARALLEL" -run "$$RUN" ./test/e2e
endif

# Without --no-remove, Debian's containerd would take the place of Docker's, and Docker would go with it.
e2e-deps: ## Install the Debian packages that the node needs, if any is missing
	@missing=$$(for p in $(NODE_DEBIAN_PACKAGES); do dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
		[[ -z $$missing ]] || { apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends --no-remove $$missing; } >&2

dev: $(node_inputs) ## Start a node with coderplane and the quickstart, and leave it up
	@$(dev) dev

dev-install: ## Build the packages again, and upgrade the dev node to them
	@$(dev) install

dev-test: ## Run the end-to-end tests that match RUN= on the dev node
	@$(dev) test

dev-run: ## Run CMD=, or a shell, in the dev node's network, with kubectl, helm, crane and coder
	@$(dev) shell

dev-down: ## Stop the dev node, and delete all that it holds
	@NODE_DIR='$(DEV_DIR)' test/node/node.sh down

$(COREDNS):
	$(call conda,coredns=$(COREDNS_VERSION))

$(CRANE):
	$(call conda,crane=$(CRANE_VERSION))

$(RCLONE):
	$(call conda,rclone=$(RCLONE_VERSION))

$(TRAEFIK):
	$(call conda,traefik=$(TRAEFIK_VERSION))

$(DEBIAN_LAYER):
	@$(node_env) test/node/layer.sh debian '$@' '$(DEBIAN_PACKAGES)'

$(CROSSPLANE_LAYER): $(CROSSPLANE_CORE)
	@$(node_env) test/node/layer.sh crossplane '$@'

$(CNPG_LAYER): $(CNPG)
	@$(node_env) test/node/layer.sh cnpg '$@'

$(CODER_LAYER): $(ENTERPRISE_CODER) $(TERRAFORM)
	@test/node/layer.sh coder '$@' '$<'

$(OLDEST_CODER_LAYER): $(OLDEST_CODER) $(TERRAFORM)
	@test/node/layer.sh coder '$@' '$<'

$(PROVIDERS_LAYER): $(CODER_PROVIDER) $(KUBERNETES_PROVIDER)
	@$(node_env) test/node/layer.sh providers '$@' '$(KUBERNETES_PROVIDER)' '$(CODER_PROVIDER)' $(CODER_PROVIDER_VERSION)

$(BARMAN_PLUGIN_LAYER): $(BARMAN_PLUGIN)
	@test/node/layer.sh program '$@' '$<' /manager

$(CERT_MANAGER_LAYER): $(CERT_MANAGER)
	@test/node/layer.sh program '$@' '$<' /usr/local/bin/cert-manager

$(RCLONE_LAYER): $(RCLONE)
	@test/node/layer.sh program '$@' '$<' /usr/local/bin/rclone

$(TRAEFIK_LAYER): $(TRAEFIK)
	@test/node/layer.sh program '$@' '$<' /usr/local/bin/traefik
