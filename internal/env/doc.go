// Package env reads and builds the environment and the arguments of a Coder container. What the user sets wins,
// wherever they set it, and no variable appears twice.
//
// To read what the user set:
//
//   - use.go has the Use, which is a reference to a Secret or a ConfigMap, and pod.go lists those of a whole pod.
//   - facts.go holds what those contain.
//   - user.go says from both what a variable comes to, and flag.go does so for one that is given as a flag.
//   - settings.go lists all of it for the package coderoptions to check.
//
// To build the container:
//
//   - merge.go adds our variables to the user's, and unique.go then leaves one of each name.
//   - variables.go names those that several parts set.
package env
