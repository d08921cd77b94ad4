// Package inventory compares Coder's records of its workspaces with the objects in the cluster. The provider and the
// command both go by it, so they agree.
//
// Start at inventory.go, whose Take reads both sides and compares them:
//
//   - reach.go says in which namespaces a Coder runs workspaces. Nothing is read in any other.
//   - coder.go lists the workspaces, and state.go reads from Terraform's state which objects belong to one. A state
//     holds secrets, so nothing but the names of its objects leaves that file.
//   - cluster.go lists the objects in those namespaces, and keeps only what the comparison needs.
//   - shortcut.go says which states needn't be read, since Coder serves them only one at a time.
//   - compare.go is a pure function from both sides to the mismatches, and mismatch.go puts those into words.
package inventory
