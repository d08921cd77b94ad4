// Package observed is the cluster as one request shows it. Only the Observe stage looks objects up in it, and only
// Compare, after the Build stage, holds desired objects against it.
//
// state.go has the State and the lookups, and pods.go the lookup of pods. ownership.go says whether an object that has
// a name is ours to use. compare.go tells of each desired object whether the cluster has taken it, and failure.go reads
// from Crossplane's last error which object it couldn't apply.
package observed
