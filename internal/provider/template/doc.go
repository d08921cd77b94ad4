// Package template is the controller of Template. It publishes the spec's content as a version of a Coder template,
// tests that version, makes it active, and moves stopped workspaces to it.
//
// No reconcile waits for an import or a build. Each works out anew, from Coder and from the status, how far things
// are, and takes the next step. So a crash loses nothing.
//
// # One reconcile
//
// Start at template.go. Its Observe gathers the facts that all parts share (facts.go, observe.go), and then asks the
// parts in turn. Each part has the same three pieces: it reads what else it needs, a pure function decides, and the
// decision names the steps to take and the reason to wait.
//
//	part       question                               reads                 decides       steps
//	promotion  May the new version become active?     observe_promotion.go  promotion.go  steps_promotion.go
//	rollout    Which workspaces move to that version? observe_rollout.go    rollout.go    steps_rollout.go
//	rehearsal  What does the test workspace do next?  observe_rehearsal.go  rehearsal.go  steps_rehearsal.go
//
// The small parts keep all three pieces in one file: settings.go, and archiving.go for old versions. report.go writes
// the decisions to the status. Nothing changes in Coder until Create or Update takes the steps (steps.go).
//
// # A template's test
//
// A test is a rehearsal: a workspace of a special user (tester.go) goes through the update that people's workspaces
// would. Promotion, the rollout and pinned Workspaces (pinned.go) each ask for a rehearsal, and later read its result
// in status.rehearsals. One runs at a time. rehearsal.go has its stages, verdict.go the rules that a version must
// pass, and testworkspace.go the deletion at its end. Without spec.test an update is still rehearsed, but only a loss
// of data counts against the version.
//
// # A test that promotes nothing
//
// The package is also the controller of TemplateTestRun, which takes a pull request's files through the same import and
// rehearsal. testrun.go has its phases, observe_testrun.go gives it the facts of a Template, and testrun_cleanup.go
// removes what it has made. testrun_counts.go keeps its workspace apart from people's.
//
// # The other files
//
// content.go, source.go and pack.go turn the spec into an archive, and version.go names and marks its versions.
// access.go keeps a new template closed. parameters.go and blankversion.go get the test workspace what it needs to be
// built. terraformlog.go and stateless.go tell what a build destroys. observeonly.go serves a resource that only
// observes.
package template
