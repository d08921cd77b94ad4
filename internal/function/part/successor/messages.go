package successor

const msgBuilds = "Waiting up to %s for Coder's own provisioners to be idle, since it serves nobody while it ends " +
	"their builds. If this lasts longer, check the provider. To go on now, set spec.rollout.buildWaitSeconds to 0."

// These say how far a rehearsal has come.
const (
	msgNotBegun      = "The new version is rehearsed first, as soon as Coder may run."
	msgPreparing     = "Rehearsing in Deployment %q: waiting for its pod and an empty PostgreSQL."
	msgCopying       = "Rehearsing in Deployment %q: copying the database."
	msgMigrating     = "Rehearsing in Deployment %q: Coder is migrating the copy, and starting on it."
	msgStartingEmpty = "Rehearsing in Deployment %q: Coder is starting on an empty database."
)

// These quote a failure, and give its cure.
const (
	msgCoderFails = "The new pod fails its rehearsal: %s. Correct that, or undo the edit."
	msgNoCopy     = "The database can't be copied for a rehearsal: %s. Correct that, perhaps in spec.rollout.rehearsal. " +
		"To go on without a copy, set spec.rollout.rehearsal.copyData to false."
	msgNoPostgres = "The PostgreSQL for a rehearsal doesn't start: %s. Check spec.rollout.rehearsal.imageName. " + msgSkip
	msgNoRoom     = "A rehearsal finds no room beside the pods that serve: %s. Make room. " + msgSkip
	msgNoPod      = "The pod of a rehearsal can't run: %s. Correct that, or undo the edit. " + msgSkip
	msgRefused    = "The cluster refuses an object of the rehearsal: %s. Have it allow that. " + msgSkip
	msgForbidden  = "The policy allows no rehearsal with its defaults: %v. " + msgSkip

	msgSkip = "To go on without a rehearsal, set spec.rollout.preflight to false."
)

// One of these ends the message of a failure.
const (
	msgRetrying  = "%s Deployment %q keeps trying, and the annotation %s starts over."
	msgAbandoned = "%s To try again, set the annotation %s."
)
