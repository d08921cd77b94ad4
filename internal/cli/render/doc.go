// Package render prints what Crossplane composes from manifests, with no cluster. `coderplane diff` uses it too.
//
// A render has three steps, which cmd.go takes in turn:
//
//  1. It reads the user's files (files.go), fills in Flux's variables (substitute.go), and sorts the objects into an
//     [Input] (input.go). Each of our composites and claims becomes a [Subject] (subject.go). All other objects stand
//     for what the cluster holds. terraform.go refuses templates that don't parse.
//  2. It collects the Compositions in a [Catalog] (catalog.go).
//  3. A [Renderer] (renderer.go) checks each subject as the API server would, makes its composite (composite.go), and
//     chooses a Composition (composition.go) and a revision of that (revision.go) as Crossplane would. Package engine
//     then runs one pass, or package converge runs passes until nothing changes. For a diff, recorder.go keeps
//     those passes.
package render
