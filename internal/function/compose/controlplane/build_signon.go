package controlplane

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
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
)

// memberTokenLifetime is Coder's own limit for everyone but owners, whose limit is in envOwnerTokenLifetime.
const envOwnerTokenLifetime, memberTokenLifetime = "CODER_MAX_ADMIN_TOKEN_LIFETIME", "876600h"

// externalAuthPrefix starts the variables of a service, whose number has at least so many digits.
func externalAuthPrefix(i, digits int) string {
	return fmt.Sprintf("CODER_EXTERNAL_AUTH_%0*d_", digits, i)
}

// siteRoles are given to the members of any group of that name that the mapping lacks.
var siteRoles = []string{"owner", "user-admin", "template-admin", "auditor"}

// signOn returns the variables that say how people sign in to Coder, and from there to other services.
func signOn(s spec, digits int) []env.Var {
	o := ptr.Deref(s.OIDC, v1alpha1.OIDC{})
	vars := []env.Var{
		// On a fresh database this would make its first visitor an owner.
		env.Default(envGitHubDefault, "false"),
		env.Default(envIssuer, o.IssuerURL),
		env.Default("CODER_OIDC_CLIENT_ID", o.ClientID),
		clientSecret("CODER_OIDC_CLIENT_SECRET", o.ClientSecretRef),
		env.Default("CODER_OIDC_SCOPES", commaSeparated(o.Scopes)),
		env.Default(envEmailDomain, commaSeparated(o.EmailDomains)),
		env.Default(envAllowSignups, optionalBool(o.AllowSignups)),
		env.Default(envIgnoreEmailVerified, optionalBool(o.IgnoreEmailVerified)),
		env.Default("CODER_OIDC_USERNAME_FIELD", o.UsernameField),
		env.Default("CODER_OIDC_EMAIL_FIELD", o.EmailField),
		env.Default("CODER_OIDC_GROUP_FIELD", o.GroupField),
		env.Default("CODER_OIDC_SIGN_IN_TEXT", o.SignInText),
		env.Default("CODER_OIDC_ICON_URL", o.IconURL),
	}
	for i, a := range s.ExternalAuth {
		prefix := externalAuthPrefix(i, digits)
		vars = append(vars,
			env.Default(prefix+"ID", a.ID),
			env.Default(prefix+"TYPE", a.Type),
			env.Default(prefix+"CLIENT_ID", a.ClientID),
			clientSecret(prefix+"CLIENT_SECRET", a.ClientSecretRef),
			env.Default(prefix+"SCOPES", strings.Join(a.Scopes, " ")),
			env.Default(prefix+"AUTH_URL", a.AuthURL),
			env.Default(prefix+"TOKEN_URL", a.TokenURL),
			env.Default(prefix+"VALIDATE_URL", a.ValidateURL),
			env.Default(prefix+"REGEX", a.Regex),
			env.Default(prefix+"DISPLAY_NAME", a.DisplayName),
			env.Default(prefix+"DISPLAY_ICON", a.DisplayIcon))
	}
	if !s.hasAdminGroups() {
		return vars
	}
	roles := map[string][]string{}
	for _, role := range siteRoles {
		roles[role] = []string{}
	}
	for _, group := range s.Bootstrap.AdminGroups {
		roles[group] = []string{"owner"}
	}
	mapping, _ := json.Marshal(roles) // Strings always encode.
	return append(vars,
		env.Default("CODER_OIDC_USER_ROLE_FIELD", cmp.Or(o.GroupField, "groups")),
		env.Default(envRoleMapping, string(mapping)))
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

func optionalBool(b *bool) string {
	if b == nil {
		return ""
	}
	return strconv.FormatBool(*b)
}
