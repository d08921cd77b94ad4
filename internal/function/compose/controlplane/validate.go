package controlplane

import (
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/part/validation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// validate holds the spec to its schema, and then to what no schema can say.
func validate(in *request) error {
	spec := &in.Spec
	return validation.Validate(in, func(checker *check.Checker) {
		workload.Validate(checker, &spec.Workload)
		exposure.Validate(checker, &spec.Address)
		database.Validate(checker, spec.Database)
		rbac.Validate(checker, spec.RBAC)
		rehearsal.Validate(checker, spec.Rollout)
		validateSignOn(checker, spec)
		validateTemplates(checker, spec.Templates)
		validateBootstrap(checker, spec)

		// Earlier releases left these to the provider, and what they accepted must not stop the control plane.
		if !validation.Accepted(in.Composite) {
			validateTemplatesForCoder(checker, spec.Templates)
		}
	})
}

func validateSignOn(checker *check.Checker, spec *v1alpha1.CoderControlPlaneSpec) {
	// The schema can't demand these, since a Composition may supply them.
	if oidc := spec.OIDC; oidc != nil {
		checker.That(oidc.IssuerURL != "", "spec.oidc.issuerURL", "give the URL of the identity provider")
		checker.That(oidc.ClientID != "", "spec.oidc.clientID", "give the client ID from the identity provider")
	}

	ids := caselessSet{}
	for i, service := range spec.ExternalAuth {
		if !ids.add(service.ID) {
			checker.Refuse(check.Item("spec.externalAuth", i)+".id", "%q appears twice: give each service its own", service.ID)
		}
	}
}

// validateBootstrap checks the administrators, or refuses what needs bootstrap while that is off.
func validateBootstrap(checker *check.Checker, spec *v1alpha1.CoderControlPlaneSpec) {
	if !spec.Bootstrap.On() {
		checker.That(len(spec.Templates) == 0, "spec.templates",
			"templates are imported by bootstrap, which is off: set spec.bootstrap.enabled to true, or this to []")
		checker.That(spec.LicenseSecretRef == nil, "spec.licenseSecretRef",
			"a licence is uploaded by bootstrap, which is off: set spec.bootstrap.enabled to true, or remove this")
		return
	}

	usernames := caselessSet{}
	emails := caselessSet{}
	for i, user := range spec.Bootstrap.AdminUsers {
		if !usernames.add(user.Username) || !emails.add(user.Email) {
			field := check.Item("spec.bootstrap.adminUsers", i)
			checker.Refuse(field, "repeats a username or an email, whose case Coder ignores: remove one")
		}
	}
}

// A caselessSet tells names apart as Coder does. The keys of a list in a schema are told apart by their case too.
type caselessSet map[string]bool

// add adds a name, and reports whether it is new.
func (s caselessSet) add(name string) bool {
	name = strings.ToLower(name)
	present := s[name]
	s[name] = true
	return !present
}
