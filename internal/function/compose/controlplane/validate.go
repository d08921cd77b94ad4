package controlplane

import (
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

func validate(s *v1alpha1.CoderControlPlaneSpec) error {
	c := &check.Checker{}
	workload.Validate(c, &s.Workload)
	exposure.Validate(c, &s.Address)
	database.Validate(c, s.Database)
	rbac.Validate(c, s.RBAC)
	successor.Validate(c, s.Rollout)
	validateSignOn(c, s)
	validateTemplates(c, s)

	c.SecretRef("spec.licenseSecretRef", s.LicenseSecretRef)
	c.That(s.LicenseSecretRef == nil || s.Bootstrap.On(), "spec.licenseSecretRef",
		"a licence is uploaded by bootstrap, which is off: set spec.bootstrap.enabled to true, or remove this")
	if s.Bootstrap.On() {
		validateAdmins(c, s.Bootstrap)
	}
	if err := c.Err(); err != nil {
		return plan.Refuse(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return nil
}

func validateAdmins(c *check.Checker, b *v1alpha1.Bootstrap) {
	usernames, emails := unique{}, unique{}
	for i, u := range b.AdminUsers {
		field := check.Item("spec.bootstrap.adminUsers", i)
		c.CoderName(field+".username", u.Username)
		c.That(strings.Count(u.Email, "@") == 1, field+".email", "%.64q is not an address such as admin@example.com", u.Email)
		c.That(usernames.add(u.Username) && emails.add(u.Email), field,
			"repeats a username or an email, whose case Coder ignores: remove one")
		check.OneOf(c, field+".loginType", u.LoginType, v1alpha1.LoginPassword, v1alpha1.LoginOIDC, v1alpha1.LoginGitHub)
		c.That(u.LoginType != v1alpha1.LoginOIDC || len(b.AdminGroups) == 0, field,
			"Coder takes the roles of OIDC users from adminGroups alone: remove this user, or adminGroups")
	}
}

func validateSignOn(c *check.Checker, s *v1alpha1.CoderControlPlaneSpec) {
	if o := s.OIDC; o != nil {
		c.That(o.IssuerURL != "", "spec.oidc.issuerURL", "give the URL of the identity provider")
		c.URL("spec.oidc.issuerURL", o.IssuerURL)
		c.That(o.ClientID != "", "spec.oidc.clientID", "give the client ID from the identity provider")
		c.SecretRef("spec.oidc.clientSecretRef", o.ClientSecretRef)
	}
	ids := unique{}
	for i, a := range s.ExternalAuth {
		field := check.Item("spec.externalAuth", i)
		c.CoderName(field+".id", a.ID)
		c.That(ids.add(a.ID), field+".id", "%q appears twice: give each service its own", a.ID)
		c.That(a.Type != "" && a.ClientID != "", field, "give type and clientID")
		c.SecretRef(field+".clientSecretRef", a.ClientSecretRef)
	}
}

// templateID tells templates apart as Coder does. A template's name can't hold a double hyphen. A selector doesn't
// count, so that editing it keeps the resource.
func templateID(t provider.TemplateParameters) string {
	organization := t.Organization
	if t.OrganizationRef != nil {
		organization = t.OrganizationRef.Name
	}
	if organization == "" {
		return strings.ToLower(t.Name)
	}
	return strings.ToLower(organization + "--" + t.Name)
}

// unique is a set of names whose case doesn't count.
type unique map[string]bool

func (u unique) add(name string) bool {
	name = strings.ToLower(name)
	fresh := !u[name]
	u[name] = true
	return fresh
}
