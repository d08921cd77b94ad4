// Package controlplane composes a CoderControlPlane: a Coder server, its database, its way in, and its first users and
// templates.
//
// Crossplane calls the function again whenever something changes. Each call is a pass, and remembers nothing of the one
// before but what is in the cluster. In a pass, Compose runs four stages, none of which changes its input.
//
//   - observe*.go read the cluster into Facts.
//   - decide*.go, rules.go and refusals.go turn the Spec and the Facts into a Decision.
//   - build*.go turn the Spec and the Decision into objects.
//   - report*.go set the conditions and the status, whose wording is in messages.go.
//
// Each stage calls the same stage of the parts, which are the packages under internal/function/part.
//
// # A rollout
//
// Kubernetes replaces the pods as soon as the Deployment gets another pod template. So a rollout comes down to two
// questions, which every pass answers anew: does the Deployment get the new template yet, and must the old pods stop
// before the new ones start? decideRollout, in decide_rollout.go, answers them in this order:
//
//  1. The rules constrain the Deployment. Ours are in rules.go, and the database has its own. KeepPods holds the new
//     template back, and Recreate has the old pods stop first. rollout.Resolve says which wins.
//  2. workload.Propose finds the template that the spec asks for, and what the rules allow.
//  3. successor.Decide holds the template back for longer if Recreate is about to stop pods that serve.
//  4. workload.Decide settles the Deployment.
//  5. heldForOldPods keeps the routes, and whatever else the old pods use, for as long as they serve.
//
// No rule applies to an ordinary edit, such as a new variable. The Deployment gets the template at once, and the old
// pod serves until its successor is ready.
//
// An edit of spec.image to another version takes many passes, since the new version migrates the database for good.
// The database's rule recreateForUpgrade asks for Recreate throughout, and the old pod serves until the last of these:
//
//  1. The successor part rehearses the new pod on a copy of the data, in a second Deployment.
//  2. If no backup is set up, or the approval is manual, it waits until a person agrees.
//  3. The Backup is composed, and awaited.
//  4. The successor part has the provider watch Coder until its running builds have ended.
//  5. The Deployment gets the new template. The old pod stops, and the new one migrates and serves.
//
// The condition Upgrading shows which of these it is in: see report_upgrade.go.
//
// # Adding a rule
//
// A rule is a function of the Spec and the Facts that returns constraints. Write it in rules.go, add it to the list
// there, and give TestRules a row where it applies and one where it doesn't. If it must know something new, add a field
// to the Facts and fill it in observe.go. It needs no code in build or report: WorkloadReady gives the cause of the
// constraint that wins.
//
// # What else takes several passes
//
// Bootstrap makes the operator's access, and with that the licence, the administrators and the templates: see
// bootstrapStepOf. Publishing keeps Coder from the world until it has an owner: see publishingStepOf. What takes access
// away never waits for any of this: see withdrawal.go.
package controlplane
