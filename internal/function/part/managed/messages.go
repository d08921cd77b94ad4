package managed

// These say what a managed resource waits for.
const (
	msgAwaited = "Waiting for %s. If this lasts, check that the provider is healthy."
	msgTesting = "Waiting for the test of %s: coderplane status shows its steps."
)

// These say why a control plane can't be joined.
const (
	msgControlPlane = "Waiting for a CoderControlPlane or claim named %q: " +
		"create it in this namespace, or correct spec.controlPlaneRef."
	msgCopy       = "Control plane %q is a copy: set its spec.database.recovery.promote to true."
	msgStarting   = "Waiting for control plane %q to start: see its conditions."
	msgNoOperator = "Waiting for operator access to control plane %q, " +
		"which needs its spec.bootstrap on: see its conditions."
)
