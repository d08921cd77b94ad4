// Package workspaces has the subcommands that list a control plane's workspaces, and repair those on which Coder and
// the cluster differ. The package inventory does the comparing.
//
//   - cmd.go has the flags and the help. target.go finds the control plane, and coder.go calls its API without
//     codersdk.
//   - report.go makes a row of each workspace, and print.go prints the rows.
//   - causes.go asks Kubernetes why a workspace doesn't start, and quote.go makes the answer fit to show.
//   - plan.go is a pure function from mismatches to steps, and repair.go asks and then takes them.
package workspaces
