// Package cli holds what the subcommands of coderplane share. Each subcommand has a package of its own below this one,
// and cmd/coderplane lists them.
//
// Every subcommand is handed an [Env], which has the global flags and the standard streams, so that a test can run it
// on buffers. The methods of Env lie in the file for their job:
//
//   - cluster.go connects to the cluster.
//   - input.go reads a file or standard input.
//   - output.go prints results as YAML or JSON, and terminal.go prints text for people.
//   - meter.go shows the progress of long work, which parallel.go spreads over all cores.
//   - secret.go warns of secrets in what is printed.
//
// A subcommand fails by returning an error, which main prints, or an [ExitCode].
package cli
