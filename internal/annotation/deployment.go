package annotation

// These are on a Deployment.
const (
	// LastImage is the last image that a pod has started. An edit whose pods never start leaves it as it is. The
	// record of a database has it too.
	LastImage Text[string] = "coder.com/last-image"
	// Adopted says that someone else made the Deployment.
	Adopted Flag = "coder.com/adopted"
	// Revision is that of the release of coderplane which last applied it.
	Revision Count = "coder.com/revision"
	// Equivalence notes that the pod template is what an earlier release of coderplane made of the same spec, and so
	// needn't be replaced.
	Equivalence Text[string] = "coder.com/stands-for"
	// RolledOut is the TemplateHash, once only pods of that template are left. While it matches, a status that lags
	// behind a write is not taken for a rollout.
	RolledOut Text[string] = "coder.com/rolled-out"
	// Rollout has the outcome of an edit's rehearsal, until the new pods are ready.
	Rollout JSON[Attempt] = "coder.com/rollout"
)

// An Attempt is one try at a new pod template. Any edit begins another.
type Attempt struct {
	ID string `json:"id"`
	// Tried is true once its rehearsal has passed. MigrationMilliseconds is how long the migration took there.
	Tried                 bool  `json:"tried,omitempty"`
	MigrationMilliseconds int64 `json:"migrationMilliseconds,omitempty"`
	// Failed is the rehearsal's last error, and Fault what that is to be blamed on.
	Failed string `json:"failed,omitempty"`
	Fault  string `json:"fault,omitempty"`
	// Abandoned is true once the rehearsal has failed for good, and its objects are to go.
	Abandoned bool `json:"abandoned,omitempty"`
}

// These are on a pod template, where a change rolls the pods.
const (
	// TemplateHash tells the pods of the current template from older ones.
	TemplateHash Text[string] = "coder.com/template-hash"
	// Image is the image as we set it, which neither a webhook nor a hand edit changes.
	Image Text[string] = "coder.com/image"
	// SecretsHash follows the content of the Secrets and ConfigMaps that the pods read at their start.
	SecretsHash Text[string] = "coder.com/secrets-hash"
	// DatabaseSecretHash follows the credentials of a composed database.
	DatabaseSecretHash Text[string] = "coder.com/database-secret-hash"
	// PasswordsNeeded says that password sign-in is on only because an account with a password has yet to be made.
	PasswordsNeeded Flag = "coder.com/passwords-needed"
	// ProvisionerKey says which key the pods use, and on a Secret which it holds.
	ProvisionerKey Text[string] = "coder.com/provisioner-key"
)
