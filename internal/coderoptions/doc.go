// Package coderoptions checks variables and arguments against the options of Coder's server, proxy and provisioner.
//
// hack/options generates their table from the releases of Coder that test/tools pins. Few versions are among those, so
// a finding is only certain for a release of the table, or for a version between two that both have the same fault.
//
// No message quotes a value, since any of them may be a secret.
//
//   - table.go has the types of the table, and finds the options of a command in a release.
//   - variables.go, numbered.go and arguments.go find the faults that one release would have with some settings.
//   - values.go says which values a type takes. names.go describes an unknown name, and nearest.go finds the one meant.
//   - check.go says what those faults mean for a given version. messages.go has the wording.
package coderoptions
