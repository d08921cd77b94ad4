// Package templatetest is `coderplane template test`. It never calls Coder: it hands the files to the provider in a
// TemplateTestRun, and shows that resource's status.
//
// cmd.go takes the steps in turn. folder.go packs the local files, target.go finds the Template whose variables and
// test they get, run.go creates and deletes the resource, follow.go streams its steps, and result.go prints its end.
package templatetest
