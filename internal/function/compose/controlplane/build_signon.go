package controlplane

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
)

const (
	envIssuer              = "CODER_OIDC_ISSUER_URL"
	envEmailDomain         = "CODER_OIDC_EMAIL_DOMAIN"
	envAllowedGroups       = "CODER_OIDC_ALLOWED_GROUPS"
	envAllowSignups        = "CODER_OIDC_ALLOW_SIGNUPS"
	envIgnoreEmailVerified = "CODER_OIDC_IGNORE_EMAIL_VERIFIED"
	envRoleMapping         = "CODER_OIDC_USER_ROLE_MAPPING"
	envGitHubClient        = "CODER_OAUTH2_GITHUB_CLIENT_ID"
	envGitHubDefault       = "CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE"
	envOwnerTokenLifetime  = "CODER_MAX_ADMIN_TOKEN_LIFETIME"
)

// memberTokenLifetime is Coder's own limit on the tokens of everyone but owners.
const memberTokenLifetime = "876600h"

// externalAuthPrefix starts the variables of a service, whose number has at least so many digits.
func externalAuthPrefix(i, digits int) string {
	return fmt.Sprintf("CODER_EXTERNAL_AUTH_%0*d_", digits, i)
}

// siteRoles are Coder's own. It gives such a role to the members of a group of the same name, unless the mapping of
// groups to roles says otherwise.
var siteRoles = []string{"owner", "user-admin", "template-admin", "auditor"}

// signOnVariables say how people sign in to Coder, and from there to other services. Those are numbered
// with so many digits.
func signOnVariables(spec Spec, digits int) []env.Var {
	// On a fresh database, Coder's default sign-in with GitHub would make its first visitor an owner.
	noDefaultGitHub := []env.Var{env.Default(envGitHubDefault, "false")}
	return slices.Concat(noDefaultGitHub, oidcVariables(spec), externalAuthVariables(spec, digits), roleVariables(spec))
}

// oidcVariables pass on spec.oidc. A variable whose field is empty is left out of the pod.
func oidcVariables(spec Spec) []env.Var {
	oidc := ptr.Deref(spec.OIDC, v1alpha1.OIDC{})
	return []env.Var{
		env.Default(envIssuer, oidc.IssuerURL),
		env.Default("CODER_OIDC_CLIENT_ID", oidc.ClientID),
		clientSecret("CODER_OIDC_CLIENT_SECRET", oidc.ClientSecretRef),
		env.Default("CODER_OIDC_SCOPES", commaSeparated(oidc.Scopes)),
		env.Default(envEmailDomain, commaSeparated(oidc.EmailDomains)),
		env.Default(envAllowSignups, optionalBool(oidc.AllowSignups)),
		env.Default(envIgnoreEmailVerified, optionalBool(oidc.IgnoreEmailVerified)),
		env.Default("CODER_OIDC_USERNAME_FIELD", oidc.UsernameField),
		env.Default("CODER_OIDC_EMAIL_FIELD", oidc.EmailField),
		env.Default("CODER_OIDC_GROUP_FIELD", oidc.GroupField),
		env.Default("CODER_OIDC_SIGN_IN_TEXT", oidc.SignInText),
		env.Default("CODER_OIDC_ICON_URL", oidc.IconURL),
	}
}

func externalAuthVariables(spec Spec, digits int) []env.Var {
	var variables []env.Var
	for i, service := range spec.ExternalAuth {
		prefix := externalAuthPrefix(i, digits)
		variables = append(variables,
			env.Default(prefix+"ID", service.ID),
			env.Default(prefix+"TYPE", service.Type),
			env.Default(prefix+"CLIENT_ID", service.ClientID),
			clientSecret(prefix+"CLIENT_SECRET", service.ClientSecretRef),
			env.Default(prefix+"SCOPES", strings.Join(service.Scopes, " ")),
			env.Default(prefix+"AUTH_URL", service.AuthURL),
			env.Default(prefix+"TOKEN_URL", service.TokenURL),
			env.Default(prefix+"VALIDATE_URL", service.ValidateURL),
			env.Default(prefix+"REGEX", service.Regex),
			env.Default(prefix+"DISPLAY_NAME", service.DisplayName),
			env.Default(prefix+"DISPLAY_ICON", service.DisplayIcon))
	}
	return variables
}

// roleVariables make the members of spec.bootstrap.adminGroups owners, and give no other group a role.
func roleVariables(spec Spec) []env.Var {
	if !spec.hasAdminGroups() {
		return nil
	}
	roles := map[string][]string{}
	for _, role := range siteRoles {
		roles[role] = []string{}
	}
	for _, group := range spec.Bootstrap.AdminGroups {
		roles[group] = []string{"owner"}
	}
	// Strings always encode.
	mapping, _ := json.Marshal(roles)
	oidc := ptr.Deref(spec.OIDC, v1alpha1.OIDC{})
	return []env.Var{
		env.Default("CODER_OIDC_USER_ROLE_FIELD", cmp.Or(oidc.GroupField, "groups")),
		env.Default(envRoleMapping, string(mapping)),
	}
}

func clientSecret(variable string, ref *v1alpha1.SecretKeyRef) env.Var {
	if ref == nil {
		return env.Default(variable, "")
	}
	return env.DefaultSecret(variable, env.SecretKey(ref.Name, ref.KeyOr("clientSecret")))
}

// commaSeparated writes a list as Coder reads one: a line of CSV.
func commaSeparated(items []string) string {
	if len(items) == 0 {
		return ""
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{items}) // A Builder doesn't fail.
	return strings.TrimSuffix(line.String(), "\n")
}

func optionalBool(value *bool) string {
	if value == nil {
		return ""
	}
	return strconv.FormatBool(*value)
}
