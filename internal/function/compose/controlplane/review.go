package controlplane

import (
	"maps"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/validation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// review looks for mistakes in a spec that can be composed, as the user wrote it. It returns warnings, or a refusal.
func review(spec Spec, facts *Facts) ([]string, error) {
	found := &check.Review{}
	settings := workload.SettingsOf(spec.workload, facts.workload)

	workload.Review(found, spec.workload, spec.in.UserSet)
	exposure.Review(found, spec.writtenExposure(), settings, spec.in.UserSet)
	database.Review(found, spec.database, facts.database)
	rbac.Review(found, spec.RBAC)
	reviewOIDC(found, spec, settings)
	reviewGitHub(found, settings)
	reviewSessions(found, settings)
	reviewSmarthost(found, settings)
	reviewPool(found, spec, facts, settings)
	reviewBackupIdentity(found, spec, facts)
	reviewExternalAuth(found, spec, facts, settings)
	reviewAdministrators(found, spec)
	for i, template := range spec.Templates {
		reviewTemplate(found, check.Item("spec.templates", i), template)
	}
	return validation.Judge(spec.in.Composite, found, facts.workload.ByEarlierRelease())
}

// reviewName refuses the two names that Coder's routes need.
func reviewName(found *check.Review, field, name string) {
	if name == "new" || name == "create" {
		found.Fault(field, "Coder keeps the name %q for itself: choose another", name)
	}
}

func reviewAdministrators(found *check.Review, spec Spec) {
	if !spec.Bootstrap.On() {
		return
	}
	for i, admin := range spec.Bootstrap.AdminUsers {
		field := check.Item("spec.bootstrap.adminUsers", i)
		reviewName(found, field+".username", admin.Username)

		// An account that exists already is used whatever its address, so this is only a doubt.
		_, domain, _ := strings.Cut(admin.Email, "@")
		parsed, err := mail.ParseAddress(admin.Email)
		if err != nil || parsed.Address != admin.Email || !strings.Contains(domain, ".") {
			found.Doubt(field+".email", "Coder makes no account for such an address: use one such as admin@example.com")
		}
	}
}

// webPage matches the address at which GitHub or GitLab shows a folder or a file of a repository.
var webPage = regexp.MustCompile(`^https://(github\.com/[^/]+/[^/]+|.+/-)/(tree|blob)/`)

func reviewTemplate(found *check.Review, field string, template provider.TemplateParameters) {
	if template.Git != nil && webPage.MatchString(template.Git.URL) {
		found.Fault(field+".git.url",
			"is a web page: give the repository's URL, with the branch in ref and the folder in path")
	}
	if len(template.Files) == 0 {
		return
	}
	files := slices.Sorted(maps.Keys(template.Files))
	for _, file := range files {
		found.RelativePath(field+".files", file)
	}
	isConfiguration := func(file string) bool {
		isTerraform := strings.HasSuffix(file, ".tf") || strings.HasSuffix(file, ".tf.json")
		return isTerraform && !strings.Contains(strings.TrimPrefix(file, "./"), "/")
	}
	if !slices.ContainsFunc(files, isConfiguration) {
		found.Doubt(field+".files", "has no Terraform at its top: name one of the files main.tf")
	}
}
