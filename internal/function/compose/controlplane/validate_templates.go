package controlplane

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// validateTemplates checks what the schema of a template doesn't. That schema is also the one of the Template resource.
func validateTemplates(checker *check.Checker, templates []provider.TemplateParameters) {
	ids := caselessSet{}
	for i, template := range templates {
		field := check.Item("spec.templates", i)
		checker.That(ids.add(templateID(template)), field+".name",
			"%q appears twice: give each template its own", template.Name)
		validateOrganization(checker, field, template.OrganizationReferences)
		validateSource(checker, field, template)
	}
}

// validateTemplatesForCoder refuses what the provider would refuse once it has the Template.
func validateTemplatesForCoder(checker *check.Checker, templates []provider.TemplateParameters) {
	for i, template := range templates {
		field := check.Item("spec.templates", i)
		reserved := template.Name == "new" || template.Name == "create"
		checker.That(!reserved, field+".name", "Coder keeps the name %q for itself: choose another", template.Name)
		checker.That(!strings.Contains(strings.TrimSpace(template.DisplayName), "\n"), field+".displayName",
			"has a line break, which Coder refuses: remove it")

		if fault := template.CheckDurations(); fault != nil {
			checker.Refuse(field+"."+fault.Field, "%s", fault.Message)
		}
	}
}

// templateID tells templates apart as Coder does. A template's name can't hold a double hyphen. A selector doesn't
// count, so that editing it keeps the resource.
func templateID(template provider.TemplateParameters) string {
	organization := template.Organization
	if template.OrganizationRef != nil {
		organization = template.OrganizationRef.Name
	}
	if organization == "" {
		return strings.ToLower(template.Name)
	}
	return strings.ToLower(organization + "--" + template.Name)
}

func validateOrganization(checker *check.Checker, field string, references provider.OrganizationReferences) {
	// The name becomes part of the key of a composed resource.
	if ref := references.OrganizationRef; ref != nil {
		checker.That(len(k8svalidation.IsDNS1123Subdomain(ref.Name)) == 0, field+".organizationRef.name",
			"%.64q is not a name: use lower-case letters, digits, hyphens and dots", ref.Name)
	}
	if selector := references.OrganizationSelector; selector != nil {
		checker.Labels(field+".organizationSelector.matchLabels", selector.MatchLabels)
		checker.That(!ptr.Deref(selector.MatchControllerRef, false), field+".organizationSelector.matchControllerRef",
			"can match nothing, since a control plane makes no Organization: use matchLabels alone")
	}
}

// scpURL matches Git's short form of an SSH URL. The provider, which has the libraries, judges the rest of it.
var scpURL = regexp.MustCompile(`^[^@:/\s]+@[^@/\s]+:\S+$`)

func validateSource(checker *check.Checker, field string, template provider.TemplateParameters) {
	if git := template.Git; git != nil {
		validateGitURL(checker, field+".git.url", git.URL)
		validateFolder(checker, field+".git.path", git.Path)
	}
	if oci := template.OCI; oci != nil {
		checker.That(check.ImageReference.MatchString(strings.TrimPrefix(oci.Image, "oci://")), field+".oci.image",
			"is not an image: use REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@DIGEST, with the repository in lower case")
		validateFolder(checker, field+".oci.path", oci.Path)
	}
}

// validateGitURL doesn't quote the URL, since it may hold a password.
func validateGitURL(checker *check.Checker, field, text string) {
	if scpURL.MatchString(text) {
		return
	}
	parsed, err := url.Parse(text)
	reachable := err == nil && (parsed.Scheme == "https" || parsed.Scheme == "ssh") && parsed.Hostname() != ""
	if !reachable {
		checker.Refuse(field,
			"must be reached by HTTPS or SSH: use https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH")
		return
	}
	_, hasPassword := parsed.User.Password()
	checker.That(!hasPassword, field, "holds a password: move it to a Secret, and name that in credentialsSecretRef")
}

func validateFolder(checker *check.Checker, field, path string) {
	checker.That(!slices.Contains(strings.Split(path, "/"), ".."), field,
		"%.64q has .. in it: name the folder from the top of the source, such as templates/pod", path)
}
