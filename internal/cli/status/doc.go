// Package status says whether a control plane is well, and if not, why.
//
// The command, in cmd.go, goes through three steps:
//
//  1. It finds the composite. composite.go lists them, and choose.go picks the one that the argument names.
//  2. It makes a Report, whose types are in report.go. verdict.go takes the phase and its cause from the composite's
//     status. tree.go adds the parts, and each sort of part has a file, such as database.go, pods.go or routes.go. They
//     all read the cluster through reader.go.
//  3. It prints the Report, as a tree with print_tree.go or as a row with print_table.go.
//
// With --watch it first waits in watch.go, while progress.go prints what changes and gate.go judges the templates.
// controlplane.go lets other subcommands find a control plane in the same way.
package status
