package successor

const (
	msgTrying = "Deployment %q is trying the new pod first."
	msgFailed = "The new pod fails in Deployment %q: %s. " +
		"Correct that, undo the edit, or start over with the annotation %s."
	msgRefused = "The cluster refuses a Deployment of the new pod: %s. " +
		"Correct that, or try again with the annotation %s."
	msgBuilds = "Waiting up to %s for Coder's own provisioners to be idle, since it serves nobody while it ends " +
		"their builds. If this lasts longer, check the provider. To go on now, set spec.rollout.buildWaitSeconds to 0."
	msgInconclusive = "The preflight could not tell whether the new pod can start, so the rollout goes on: %s."

	// These two stand in for a quote in the messages above.
	msgNoVerdict = "its pod has neither failed nor come to the database in %d seconds"
	msgInvalid   = "it is invalid, and the composite's events say why"
)
