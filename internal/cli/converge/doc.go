// Package converge stands in for the controllers of composed objects, in a cluster where everything works at once. With
// them it repeats a render until nothing changes, which shows what will finally exist.
//
// [Run], in converge.go, is that loop. After each pass of package engine, cluster.go stores the composed objects and
// hands each to its controller. A controller gives its object the status of a healthy one, and writes the Secrets that
// the real one would. controllers.go lists them and has those of Kubernetes and its add-ons. provider.go has those of
// coderplane's provider. The function's tests run the same controllers, through [MakeReady].
//
// Secrets hold placeholders (placeholder.go). The Secrets and ConfigMaps that only the user can supply are made up too,
// if the composite would otherwise wait for them for ever (standin.go).
//
// Nothing here reads a clock or draws a random number, so the same input gives the same output.
package converge
