// Package crossplane runs the real `crossplane render` against functions on this machine. test/render holds our own
// engine to its result, and hack/render prints that.
//
// A [Session] (session.go) owns the files and the processes, and sees to it that none outlives its caller. functions.go
// starts the functions that a pipeline calls. render.go has the two things that a session does, each of which is one
// run of Crossplane's CLI (cli.go).
package crossplane
