// Package reconciler runs a managed kind under crossplane-runtime's managed reconciler, and adds what all kinds share.
//
// A kind's package declares a [Kind], and writes an external client with Observe, Create, Update and Delete, as in any
// provider. Each reconcile gives that client a new [Scope], which is connected to Coder. Unlike in most providers, the
// client sets no Ready condition. It returns a [Problem] for what a user must correct, and this package reports it.
//
// Running a kind:
//
//   - reconciler.go has Kind and Reconcile, and schedule.go says when a resource is reconciled again.
//   - external.go wraps the kind's client, and recorder.go drops events that would repeat a condition.
//   - adapter.go has all that depends on the order in which the managed reconciler makes its calls.
//   - watch.go sets the watches up, and tracker.go remembers which resource read which object.
//
// What a kind's client calls on its Scope:
//
//   - connect.go reads the ProviderConfig, and references.go follows references to other resources.
//   - ownership.go says which object in Coder is ours, and policies.go what the management policies allow.
//   - cluster.go is for reading the pods and volumes of workspaces.
//   - secrets.go reads and writes Secrets, and details.go publishes connection details.
//   - problem.go turns errors into Problems, ready.go turns those into Ready, and conditions.go sets other conditions.
//
// What outlives a resource, since a deletion never waits long for Coder:
//
//   - revocation.go finishes a deletion or an edit that takes access away, after the resource has gone.
//     ledger.go stores that work, and deployment.go makes sure that it is done in the right Coder.
//   - marker.go passes an object that stays in Coder on to the next resource of the same name.
//   - deed.go remembers which objects a resource has owned, so that it finds them again after a restore.
//   - retained.go writes the ConfigMaps and Secrets that hold such things.
//   - migrate.go knows what older releases left behind.
package reconciler
