// Package workspace is the controller of Workspace, which manages a person's workspace. Each reconcile asks for one
// build at most, and none waits for it. At rest it calls only paths of its own workspace, since Coder limits the calls
// to each path.
//
// Start at workspace.go, whose Observe goes through these files in turn:
//
//   - find.go finds the workspace, and claim.go makes sure that it is this resource's.
//   - observe.go reads the other facts.
//   - decide.go is a pure function from the facts to steps and a reason to wait. It asks specvalues.go which values of
//     the spec are due, and pin.go whether the workspace may move to its pinned version.
//   - ready.go says why a workspace that needs no build isn't ready.
//
// Update then takes the steps (steps.go), and delete.go has the deletion. memory.go has the annotation that tells an
// edit of the spec from what the owner did in Coder, and our builds from theirs.
package workspace
