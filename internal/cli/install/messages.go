package install

// These say why a subcommand refuses to go on.
const (
	msgPushWhere = "--registry is not set: name one that you can push to and the cluster can pull from, " +
		"such as registry.example.com/team"
	msgNoRegistry   = "the packages of this build aren't published, and " + msgPushWhere
	msgNoCrossplane = "the cluster has no Crossplane: install Crossplane 2.4 or later with its Helm chart, " +
		"as https://docs.crossplane.io describes"
	msgOldCrossplane = "the cluster has Crossplane 1: upgrade it to 2.4 or later first"
	msgForeignCRDs   = "the CRDs %v belong to another operator, such as coder-k8s, and Crossplane would take them over: " +
		"move off that operator first (docs/coder-k8s.md)"
	msgSecondInstall = "%s is installed from %s, and this registry would add a second one named %s: " +
		"keep the path of the registry, or uninstall first (docs/reference/installation.md)"
	msgInUse = "cannot uninstall, which would delete what is still in use. " +
		"Delete these first, and any others of their kinds:\n  %s"
)

// These are only warnings, since those who bring their own PostgreSQL need neither the operator nor a volume.
const (
	msgNoCNPG = "the cluster has no CloudNativePG, so only a control plane with a database of your own can start: " +
		"install its operator, as https://cloudnative-pg.io describes."
	msgNoStorageClass = "the cluster has no default storage class, so a database waits for its volume: " +
		"run `kubectl annotate storageclass NAME " + annotationDefaultClass + "=true`, " +
		"or set database.storage.storageClassName in each control plane."
)
