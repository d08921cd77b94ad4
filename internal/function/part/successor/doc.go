// Package successor guards a server whose old pods must stop before their successor starts. The package rollout says
// where it comes in the whole.
//
// Most edits are rolling updates, in which the old pod serves until the new one is ready, so a mistake costs nothing.
// But two versions of Coder must not share a database, nor may one server use two. For such an edit a rule asks for
// rollout.Recreate, as does a user with spec.rollout.strategy. Coder is then down until the new pod serves, so this
// package keeps the old pods while the edit goes through these steps:
//
//  1. [StepRehearsal]: for another version or database, the package rehearsal starts the new pod on a copy of its data.
//  2. [StepConfirmation]: an upgrade waits for a person, if they have asked for that or no backup is taken.
//  3. [StepBackup]: an upgrade waits for its backup, which the package database takes.
//  4. [StepBuilds]: the provider waits for running workspace builds to end.
//  5. [StepReplace]: the Deployment gets the new template, and Kubernetes stops the old pods and starts the new.
//
// currentStep, in decide.go, says from the facts which step an edit is in. Each pass starts from the top, and no step
// is stored. All that is remembered is the rehearsal's outcome, as an annotation.Attempt on the Deployment. It has the
// ID of the edit, so any other edit starts over, and undoing the edit ends the wait.
//
// # Add a step
//
// Say that the old pods should also wait for something else. Add what must be known to [Edit], or to [Facts] and
// observe.go. Add a Step, and a case at its place in currentStep that holds until the wait is over. In [Decide], give
// that step its Cause, whose message goes in messages.go. Then add rows to TestDecide. The Cause is all it takes to
// keep the pods, and to have the condition WorkloadReady say why.
//
// # Files
//
//   - spec.go has the user's settings, and observe.go the facts.
//   - decide.go has the steps, and decide_rehearsal.go is the first of them.
//   - build.go returns the rehearsal's objects.
package successor
