// Package consequence says what an edit of a composite does, for coderplane diff to print.
//
// One pass can't tell that, since an edit takes several: a trial, a backup, and only then the restart. So the command
// plays the passes through, and asks afterwards. RunFunction never calls this package, so it costs a cluster nothing.
//
// It decides nothing anew. Whether old pods stop first, say, is read from the Deployment that the function desired when
// it replaced them. What it adds is how Kubernetes, CloudNativePG and the provider respond to such objects.
//
// observe.go gives the objects their Go types. Each other file covers one field of edit.Consequences, and messages.go
// has the wording.
package consequence

import "github.com/coderplane/coderplane/internal/edit"

// Of returns the consequences of an edit that the function has accepted.
func Of(e edit.Edit) edit.Consequences {
	if e.After.Manifest == nil {
		return edit.Consequences{Removal: removal(e), Access: access(e)}
	}
	return edit.Consequences{
		Revert:    revert(e),
		Readiness: readiness(e),
		Pods:      pods(e),
		Database:  database(e),
		Templates: templates(e),
		Access:    access(e),
		Objects:   objects(e),
		Advice:    advice(e),
	}
}
