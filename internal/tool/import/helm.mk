# Moving in from Helm. docs/helm.md describes it.
export NAMESPACE RELEASE MANAGER KEEP

.PHONY: retire

retire: ## Retire the adopted Helm RELEASE= in NAMESPACE= of the current cluster, without uninstalling it [KEEP=1, or MANAGER=]
	@go run ./internal/tool/retire
