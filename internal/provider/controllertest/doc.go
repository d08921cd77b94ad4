// Package controllertest drives the real managed reconciler against an in-memory Kubernetes and a Coder, fake or real.
//
// A test gets an [Env] (env.go), applies resources from fixtures.go, and then reconciles and checks them with the
// methods in expect.go. There are two ways to run many tests:
//
//   - [Run] tells each [Story] in each supported version of Coder (story.go).
//   - [Matrix] repeats a [Scenario] with each fault, such as a lost reply or a restart, at each of its steps
//     (faults.go).
//
// The reconcilers reach Kubernetes through kube.go, Coder through network.go, and Git and registries through
// sources.go. Those count each step and inject the faults. They also check, in every test, that no secret leaks
// (leaks.go) and that the traffic agrees with Coder's swagger.json (swagger.go). The remaining files have fixtures and
// checks for single kinds.
package controllertest
