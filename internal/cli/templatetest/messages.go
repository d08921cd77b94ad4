package templatetest

const (
	msgShortTimeout   = "--timeout must be 1s or more"
	msgConfigNeedsNew = "--provider-config is for --new, since a Template names its own: add --new, or leave it out"

	msgNoFolder = "cannot read the folder %q: %w"
	msgTooLarge = "the files take %d KiB when compressed, and a test takes %d KiB at most: " +
		"move large parts into a remote Terraform module"

	msgNoTemplates = "the namespace %q has no Template: choose another with -n, or pass --new for a first one"
	msgNoTemplate  = "the namespace %q has no Template for %q: pass --new if it is a new template, " +
		"or name one of %s with --template"
	msgNotInCoder = "the Template %q has no template in Coder yet, so no update can be rehearsed: " +
		"wait until it has one, or pass --new"
	msgSeveralTemplates  = "%s may be a version of several Templates: name one of %s with --template"
	msgNotOneConfig      = "the namespace %q has %d ProviderConfigs: choose another with -n, or pass --provider-config"
	msgCannotListConfigs = "%w. To do without that, pass --provider-config"
	msgNoKind            = "the cluster doesn't have the kind TemplateTestRun: upgrade with coderplane install"

	msgTestsNext  = "Testing %s as the next version of template %q, in TemplateTestRun/%s."
	msgTestsFirst = "Testing %s as a template's first version, in TemplateTestRun/%s."

	msgNoProvider  = "the provider hasn't begun"
	msgTimedOut    = "the test hasn't ended after %s, and is given up: raise --timeout. Its last step: %s"
	msgInterrupted = "interrupted: the provider deletes the test's workspace, and archives its version"
	msgDeleted     = "someone has deleted TemplateTestRun/%s"
	msgNotDeleted  = "cannot delete TemplateTestRun/%s, which cleans up once it has a result all the same: %v"

	msgSyntax        = "The Terraform doesn't parse.\n%v"
	msgWorks         = "a workspace on these files works."
	msgUpdateWorks   = "an update from version %s keeps the data, and the workspace works."
	msgNewParameters = "the new parameters %q have no default, so people must choose values when they update"
	msgPassedUnclean = "the workspace worked, but the test hasn't cleaned up: %w"
)
