// Package source reads a template's files from a Git repository or a registry. It is the only package that dials them.
//
// A tenant chooses the address and the content, so each step bounds its time and its memory. A [Fetcher] takes three
// steps, and caches the result of each (fetcher.go, memo.go):
//
//  1. Look up which revision a branch or a tag has now.
//  2. Download that revision, as a tree of files (tree.go).
//  3. Pack one folder of the tree as coder templates push would, into a [Snapshot].
//
// The first two steps differ by source:
//
//   - git.go speaks Git's protocol, over git_https.go or over git_ssh.go and knownhosts.go. git_pack.go reads objects
//     from the packfile that arrives, which chunks.go holds, and git_tree.go shows them as a tree.
//   - oci.go talks to a registry, and oci_layers.go flattens an image's layers into a tree.
//
// The third step is the work of package templatefiles, which the command shares.
//
// dial.go makes every connection, and limits.go has the bounds. explain.go turns a library's error into one of the
// fixed messages in messages.go.
package source
