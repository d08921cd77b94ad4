// Package diff says what an edit will do: it plays the edit through, and compares where that comes to rest.
//
// cmd.go is the subcommand. It gets a pair of states (pair.go) for each composite, from two sets of files (files.go) or
// from one and the cluster (cluster.go). Both render the new manifests, and keep the passes.
//
// Against a cluster, requests.go lists the writes that a pair leads to, and dryrun.go asks what it would say to them.
//
// edit.go turns a pair into what is printed, which has two halves. fields.go finds the fields that change, and knows
// nothing of what they mean. consequences.go asks the function for that. text.go prints both.
package diff
