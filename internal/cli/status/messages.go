package status

// These go into a report, where no condition has a message to show.
const (
	msgUnseen     = "Waiting for Crossplane to see the latest edit."
	msgUnreported = "Waiting for Crossplane to report. If this lasts, check that it runs: coderplane version."
	msgPaused     = "Crossplane leaves it alone: remove the annotation crossplane.io/paused to go on."
	msgDeleting   = "It is being deleted."
	msgProvider   = "Waiting for the provider. If this lasts, check that it runs: kubectl get providers."
	msgForbidden  = "You may not list these kinds, so they are left out: %s."
	msgNone       = "There is no control plane, proxy or provisioner in %s."
)

// These are errors.
const (
	msgAllNamespaces   = "-A lists all, and takes neither a name nor --watch: choose a namespace with -n instead"
	msgNegativeTimeout = "--timeout is negative: give a time such as 5m, or 0 to wait for ever"
	msgUnknownKind     = "cannot report on the kind %q: use controlplane, proxy or provisioner"
	msgNoAccess        = "cannot list control planes in %s: choose a namespace that you may read with -n, " +
		"or ask for the right to list the kinds of coder.com"
	msgNoControlPlane = "cannot find a control plane in %s: choose another namespace with -n"
	msgKindForbidden  = "you may not list the kind %s of %s in %s: ask for that right"

	msgNotFound  = "cannot find %s in %s: %s"
	msgElsewhere = "choose another namespace with -n, or list all with -A"
	msgSeveral   = "there are several in %s: name one of %s"
	msgGone      = "%s has been deleted"
	msgTimedOut  = "%s is not Ready after %s: mend what is shown, or wait longer with --timeout"
	msgNotLive   = "%s serves, but a part of its spec has not gone live: %s"
	msgBlocked   = "%s can't become Ready as it is: %s"
)

// These are about the templates that a watch waits for.
const (
	msgRevisionNeedsWatch = "--revision says what to wait for: add --watch"
	msgBadRevision        = "--revision is %q: give a commit ID or a digest, or at least its first 7 characters"
	msgRevisionForbidden  = "you may not list templates.coder.m.crossplane.io, which --revision needs: ask for that right"

	msgVersionRefused = "the latest version of %s is refused: %s"
	msgStillAwaited   = "%s serves, but after %s %s"
	msgTemplateIs     = "%s is still %s"
	msgRevisionUnread = "no template has read the revision %s: check that it is the latest of a template's ref"
)
