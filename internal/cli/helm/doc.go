// Package helm turns the values of Coder's Helm charts into the composites that run the same Coder. It is the inside
// of `coderplane import`, and docs/reference/helm.md describes it for users.
//
// # From a file to a manifest
//
//	files -> read -> Release -> decode -> values -> convert -> objects -> validate -> Result
//
// Read finds the releases in the input. A [Release] holds the user's values as untyped YAML, with whatever the input
// says about the chart, its version and the namespace. [Read] and [ReadHistory] are this step:
//
//   - input.go parses the files, and finds one by the path that another gives. read.go picks what to import from them.
//   - read_flux.go reads a Flux HelmRelease, and read_argo.go an Argo CD Application. Both may set single values as
//     `helm --set` does, which read_set.go imitates. read_applicationset.go makes Applications of a set.
//   - read_kustomize.go reads a kustomization.yaml, and read_namespace.go works out where an object ends up.
//   - read_deployment.go finds a Coder that no chart made.
//   - read_history.go reads what Helm stored in a cluster, which the package storage fetches.
//   - read_wrapper.go splits a chart that depends on Coder's into a release for each dependency.
//
// [Import], in import.go, takes each release through the other three steps.
//
// Decode lays the user's values over the chart's defaults, and gives them Go types:
//
//   - chart.go has what we know of the two charts, and chart_guess.go recognizes them by their values.
//   - values.go has the types, and values_decode.go fills them.
//   - values_normalize.go first rewrites what the charts' templates accept but those types don't.
//
// Convert builds the objects from the typed values. convert.go picks the kind, which is built in
// convert_controlplane.go, convert_proxy.go or convert_provisioner.go. The other convert_*.go files each build a part
// of a spec that those share. Two of them first complete the values: convert_patches.go applies a post-renderer's
// patches, and convert_deployment.go takes values from the Deployment that results, or from one that no chart made.
//
// Validate, in validate.go, refuses the import if a cluster would refuse one of its composites.
//
// # What all steps share
//
// No value is dropped silently. A step that can't carry one over as it is adds a [Note] (notes.go), which the command
// prints as a warning. The wording of notes and errors is in messages.go.
//
// tree.go parses and merges untyped YAML, and unmarshal.go turns it into a Go type with errors that name the value.
// flux_variables.go keeps a variable such as ${DOMAIN} intact on its way through, and templates.go recognizes the
// templates and placeholders of other tools.
//
// # To carry another value
//
//  1. Give it a field in values.go. Until it has one, it gets a note as an unknown key.
//  2. If its default in the chart isn't zero, add that to chartDefaults in chart.go. If only one chart reads it, add it
//     to serverKeys or provisionerKeys there.
//  3. Set the spec's field in the convert_*.go file of its part, or call noteDropped if the spec has no equal.
//  4. Use it in a file in test/parity/testdata, which compares the import with what real Helm renders. A note gets a
//     row in import_test.go.
//  5. Add it to the table of values in docs/reference/helm.md.
package helm
