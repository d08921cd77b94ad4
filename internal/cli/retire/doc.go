// Package retire ends Helm's hold on objects that a composite has adopted, and deletes none of them.
//
// After an adoption two field managers own each object: Crossplane and the old installer. A field that only the old
// installer set stays on the object, whatever the spec says. Retiring gives those fields to Crossplane, whose next
// apply removes the ones that the composite doesn't ask for.
//
// release.go retires a Helm release, and manager.go an installer that keeps no release, such as Argo CD. Both find the
// adopted objects, and then take the steps in retire.go: check that the composites work, and hand the objects over.
// fields.go edits the managed fields for that.
package retire
