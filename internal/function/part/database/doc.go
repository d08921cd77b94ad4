// Package database decides which PostgreSQL a control plane runs on, composes it, and guards its data.
//
// The database is either external, which means that the user gives its URL, or composed, which means that we make a
// CloudNativePG Cluster for it. The control plane calls Locate, Observe, Decide, Build and Report, in that order. No
// stage changes what an earlier one has returned.
//
//   - spec.go has the Spec, and the keys and names of the objects. facts.go has what Observe finds.
//   - observe*.go find the Cluster, and look things up. identity.go says when two databases are the same one.
//   - decide.go chooses between the frozen, the external and the composed case. The other decide*.go files each settle
//     one part of the composed case.
//   - rules*.go constrain Coder's Deployment for the sake of the database, and refusals.go refuses a spec outright.
//   - review*.go look for mistakes that CloudNativePG, PostgreSQL or Coder would find only later.
//   - build*.go make one kind of object each, and see no facts.
//   - report.go sets the conditions, whose wording is in messages.go.
//
// Four things take several passes. Each has named steps, and one function that finds the step from the facts:
//
//   - The trial of an edit that may restart PostgreSQL: judgeTrial. edit.go describes the whole of such an edit.
//   - The restart that follows a trial: restartStepOf.
//   - The verification of a backup: judgeVerification.
//   - Going back to a backup: judgeRevert. revert.go describes the whole of it.
//
// upgrade.go has the backup that an upgrade of Coder or of PostgreSQL waits for.
package database
