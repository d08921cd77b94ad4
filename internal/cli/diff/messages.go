package diff

// Of the consequences that only the command knows. The function has the wording of all others.
const (
	msgRefused = "Is refused, and what runs stays as it is:\n%s"
	msgUnknown = "May restart or delete anything. What runs is unknown, since the old manifest is refused:\n%s"
	msgMissing = "Leaves it not Ready. %s is missing, and no pod is started or replaced until you create it."
	msgPaused  = "Changes nothing that runs, while the annotation %s is set."
)

// Of the cluster's answers to a dry run.
const (
	msgClusterRefuses = "The cluster refuses %s:\n%.2000s"
	msgClusterWarns   = "The cluster warns: %.2000s"
	msgNoRoom         = "The namespace has no room for %s while the old ones run:\n%.2000s"
	msgNoKind         = "Leaves it not Ready. The cluster has no kind %s: install what provides %s."

	msgNotTried     = "you lack the rights for a dry run of these kinds, so the cluster may yet refuse them: %s."
	msgNoAnswer     = "the cluster gave no verdict on %s: %.1000s"
	msgNewNamespace = "namespace %q doesn't exist yet, so its objects were only validated, and met no policy or quota."
)

// Of the comparison itself.
const (
	msgForbidden      = "you may not read %s %q, so it is taken not to exist: pass a copy with --required."
	msgNoRevisions    = "you may not list CompositionRevisions, so each manifest is taken to be on the newest."
	msgNoCompositions = "%w: pass your platform's Compositions with --composition"
	msgNotCompared    = "Only composites and claims are compared, so use kubectl diff for %s."
)

// Of the text as a whole.
const (
	msgAbridged    = "%.*s… (cut: -o yaml has all)"
	msgListed      = "%d of the %d manifests are listed above."
	msgSomeRefused = " Refused: %s."
	msgSomeDeleted = " Deleted: %s."
)
