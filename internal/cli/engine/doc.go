// Package engine simulates Crossplane's reconciler of composites, and calls our function in this process. The command
// renders with it and the function's tests run on it. test/render holds it to the result of the real Crossplane.
//
// A pass takes the steps of Crossplane's, in the same order:
//
//  1. It observes the composite and what that has composed (observe.go).
//  2. It runs each step of the pipeline (pipeline.go), and fetches the resources that a step requires (required.go).
//  3. It deletes the composed objects that are no longer desired, and applies the others (apply.go).
//  4. It writes the composite's status and conditions (status.go).
//
// pass.go has that sequence, and the two ways to start it. [InProcess.Render] writes nowhere, like `crossplane render`.
// [InProcess.Reconcile] writes to an [APIServer], which may refuse an object.
//
// engine.go has the input and the output of a pass, cluster.go holds the objects that a step may require, claim.go
// makes the composite of a claim, and protobuf.go converts objects for the function. No other controller runs here:
// package converge stands in for those.
package engine
