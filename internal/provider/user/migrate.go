package user

import "github.com/crossplane/crossplane-runtime/v2/pkg/meta"

// Release 51f5257 stored an account's ID only in the status, and took over any account with the spec's username and
// address without adoptExisting. Later releases store the ID in the external name.

// madeByFirstRelease reports whether the resource made an account under that release. Crossplane has noted that a
// creation succeeded, and the status says of which account.
func (e *external) madeByFirstRelease(id string) bool {
	return e.managedID() == id && !meta.GetExternalCreateSucceeded(e.Resource).IsZero()
}

// takenOverByFirstRelease reports whether the resource has managed an account since that release. If it didn't make the
// account, it goes on managing it, but never records its ID, and so never deletes it.
func (e *external) takenOverByFirstRelease(id string) bool {
	return e.managedID() == id && e.ExternalName() == ""
}
