package v1alpha1

// Annotations that a user sets on a control plane or its claim. A condition says when one is needed.
const (
	// AnnotationConfirmDatabase confirms a move to another database, or to another major version of PostgreSQL,
	// with the code in the condition.
	AnnotationConfirmDatabase = "coder.com/confirm-database"
	// AnnotationConfirmUpgrade names the version of Coder that may migrate a database of which no backup is taken,
	// or whose upgrades need a manual approval. For a tag that is no version, it names the whole image.
	AnnotationConfirmUpgrade = "coder.com/confirm-upgrade"
	// AnnotationAllowDowngrade names a version that may start once although a later one has run.
	AnnotationAllowDowngrade = "coder.com/allow-downgrade"
	// AnnotationRetryRollout repeats a rehearsal that has failed, once for each value.
	AnnotationRetryRollout = "coder.com/retry-rollout"
	// AnnotationAllowPasswordAuth turns password sign-in on while it is "true", whatever the spec says.
	AnnotationAllowPasswordAuth = "coder.com/allow-password-auth"
)
