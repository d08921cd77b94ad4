# Measurements under real Crossplane. They run in the node's network, and want an idle machine.
BENCH ?= .*
BENCH_ROUNDS ?= 3
BENCH_FLEET ?= 1000
export BENCH BENCH_ROUNDS BENCH_FLEET

.PHONY: bench-e2e dev-bench

bench-e2e: $(node_inputs) $(CODER) ## Measure apply to Ready, and a fleet, on a node of their own, as root [BENCH= BENCH_ROUNDS= BENCH_FLEET=]
	@dir=$$(mktemp -d -t coderplane-bench.XXXXXX) && sub="$(MAKE) --no-print-directory DEV_DIR=$$dir" && \
		trap '$$sub dev-down; rm -rf "$$dir"' EXIT && $$sub dev >&2 && $$sub dev-bench

dev-bench: ## Run the same measurements on the dev node
	@$(node_env) NODE_DIR='$(DEV_DIR)' test/e2e/bench.sh
