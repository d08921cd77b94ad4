package controlplane

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/test/table"
)

func TestSignOnFault(t *testing.T) {
	const (
		google, entra       = "issuerURL: 'https://accounts.google.com'", "issuerURL: 'https://login.microsoftonline.com/a-tenant/v2.0'"
		world, nobody, fine = "SignupsUnrestricted", "EmailUnverified", "none"
	)
	variable := func(name, value string) string { return "extraEnv: [{name: " + name + ", value: '" + value + "'}]" }
	for reason, tc := range map[string]struct{ spec, tag, want string }{
		"no single sign-on":                      {"", "v2.35.2", fine},
		"a company's own issuer":                 {"oidc: {issuerURL: 'https://gitlab.example.com'}", "v2.35.2", fine},
		"Google":                                 {"oidc: {" + google + "}", "v2.35.2", world},
		"gitlab.com, as people type it":          {"oidc: {issuerURL: 'https://GitLab.com.:443/'}", "v2.35.2", world},
		"all of Microsoft's tenants":             {"oidc: {issuerURL: 'https://login.microsoftonline.com/common/v2.0'}", "v2.30.0", world},
		"a tenant for customers":                 {"oidc: {issuerURL: 'https://a.ciamlogin.com/a/v2.0'}", "v2.30.0", world},
		"an issuer in a variable":                {variable(envIssuer, "https://gitlab.com"), "v2.35.2", world},
		"an issuer in a flag":                    {"extraArgs: [--oidc-issuer-url, 'https://gitlab.com']", "v2.35.2", world},
		"email domains":                          {"oidc: {" + google + ", emailDomains: [example.com]}", "v2.35.2", fine},
		"which a variable has emptied":           {"{oidc: {" + google + ", emailDomains: [example.com]}, " + variable(envEmailDomain, "") + "}", "v2.35.2", world},
		"or which anyone may claim":              {"oidc: {" + google + ", emailDomains: [example.com], ignoreEmailVerified: true}", "v2.35.2", world},
		"allowed groups":                         {"{oidc: {" + google + "}, " + variable(envAllowedGroups, "staff") + "}", "v2.35.2", fine},
		"sign-ups that are off":                  {"oidc: {" + google + ", allowSignups: false}", "v2.35.2", fine},
		"or on by someone's word":                {"{oidc: {" + google + "}, extraArgs: [--oidc-allow-signups]}", "v2.35.2", fine},
		"Entra ID on the default":                {"oidc: {" + entra + "}", "v2.34.18", nobody},
		"on a tag with no version":               {"oidc: {" + entra + "}", "latest", nobody},
		"with its first kind of issuer":          {"oidc: {issuerURL: 'https://sts.windows.net/a-tenant/'}", "v2.34.18", nobody},
		"on a version that asks for no claim":    {"oidc: {" + entra + "}", "v2.30.0", fine},
		"with addresses that are trusted":        {"oidc: {" + entra + ", ignoreEmailVerified: true}", "v2.34.18", fine},
		"with the claim added":                   {"oidc: {" + entra + ", ignoreEmailVerified: false}", "v2.34.18", fine},
		"with the decision made in a variable":   {"{oidc: {" + entra + "}, " + variable(envIgnoreEmailVerified, "true") + "}", "v2.34.18", fine},
		"a host that only ends like Microsoft's": {"oidc: {issuerURL: 'https://notb2clogin.com'}", "v2.34.18", fine},
	} {
		s := specOf(t, tc.spec)
		f := serving(func(f *Facts) {
			f.workload.Env = env.Read(corev1.Container{Args: s.ExtraArgs, Env: s.ExtraEnv}, env.Facts{})
			f.database.Image = "coder:" + tc.tag
		})
		table.Check(t, reason, tc.want, table.Reason(signOnFault(s, f, true)))
	}
}
