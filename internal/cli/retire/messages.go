package retire

// These say why nothing was changed.
const (
	msgUsage      = "name either a release or a --manager, as in `coderplane retire -n coder coder`"
	msgNotAdopted = "no composite has adopted an object of the release %q: " +
		"apply one with spec.adoptExisting first (docs/tasks/from-helm.md)"
	msgLeftOver = "nothing would manage these objects of the release. " +
		"Delete those that are replaced, and pass --keep to keep any others as your own:\n  %s"
	msgNoFields = "%q manages no field of an adopted object in the namespace %s: " +
		"`kubectl get --show-managed-fields -o yaml` names those who do"
	msgNotReady = "%s is not Ready and Synced on its current spec: " +
		"wait until it is, or see its conditions with `kubectl describe`"
)

// This says why a retirement that has begun is not complete.
const (
	msgNotPruned = "cannot see Crossplane apply %s again: check that its composite is Synced, and repeat this: %w"
)
