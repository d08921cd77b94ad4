package controlplane

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	oidcIssuer    = "CODER_OIDC_ISSUER_URL"
	oidcRoleField = "CODER_OIDC_USER_ROLE_FIELD"
)

func (c *controlPlane) configureSignOn() error {
	// On a fresh database this would make its first visitor an owner.
	c.Env.Default("CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE", "false")
	if c.spec.OIDC != nil {
		c.configureOIDC(c.spec.OIDC)
	}
	if err := c.configureExternalAuth(); err != nil {
		return err
	}
	return c.configureAdminGroups()
}

func (c *controlPlane) configureOIDC(o *v1alpha1.OIDC) {
	c.Env.Default(oidcIssuer, string(o.IssuerURL))
	c.Env.Default("CODER_OIDC_CLIENT_ID", o.ClientID)
	c.clientSecret("CODER_OIDC_CLIENT_SECRET", o.ClientSecretRef)
	c.Env.Default("CODER_OIDC_SCOPES", commaSeparated(o.Scopes))
	c.Env.Default("CODER_OIDC_EMAIL_DOMAIN", commaSeparated(o.EmailDomains))
	c.Env.Default("CODER_OIDC_ALLOW_SIGNUPS", optionalBool(o.AllowSignups))
	c.Env.Default("CODER_OIDC_IGNORE_EMAIL_VERIFIED", optionalBool(o.IgnoreEmailVerified))
	c.Env.Default("CODER_OIDC_USERNAME_FIELD", o.UsernameField)
	c.Env.Default("CODER_OIDC_EMAIL_FIELD", o.EmailField)
	c.Env.Default("CODER_OIDC_GROUP_FIELD", o.GroupField)
	c.Env.Default("CODER_OIDC_SIGN_IN_TEXT", o.SignInText)
	c.Env.Default("CODER_OIDC_ICON_URL", o.IconURL)
}

// configureExternalAuth numbers the entries from 0, as Coder demands. The user's own variables can
// add to an entry, or follow the last.
func (c *controlPlane) configureExternalAuth() error {
	for i, a := range c.spec.ExternalAuth {
		prefix := fmt.Sprintf("CODER_EXTERNAL_AUTH_%d_", i)
		if v, ok := c.Env.Given(prefix + "ID"); ok && v.Text != a.ID {
			return plan.Invalid(fmt.Sprintf("spec.externalAuth[%d]", i),
				"%s describes another service under %s*: number those variables from %d on", v.Field, prefix, len(c.spec.ExternalAuth))
		}
		c.Env.Default(prefix+"ID", a.ID)
		c.Env.Default(prefix+"TYPE", a.Type)
		c.Env.Default(prefix+"CLIENT_ID", a.ClientID)
		c.clientSecret(prefix+"CLIENT_SECRET", a.ClientSecretRef)
		c.Env.Default(prefix+"SCOPES", strings.Join(a.Scopes, " "))
		c.Env.Default(prefix+"AUTH_URL", a.AuthURL)
		c.Env.Default(prefix+"TOKEN_URL", a.TokenURL)
		c.Env.Default(prefix+"VALIDATE_URL", a.ValidateURL)
		c.Env.Default(prefix+"REGEX", a.Regex)
		c.Env.Default(prefix+"DISPLAY_NAME", a.DisplayName)
		c.Env.Default(prefix+"DISPLAY_ICON", a.DisplayIcon)
	}
	return nil
}

func (c *controlPlane) clientSecret(variable string, ref *v1alpha1.SecretKeyRef) {
	if ref != nil {
		c.Env.DefaultVar(env.Secret(variable, ref.Name, ref.KeyOr("clientSecret")))
	}
}

func (c *controlPlane) adminGroups() []string {
	if !c.spec.Bootstrap.On() {
		return nil
	}
	return c.spec.Bootstrap.AdminGroups
}

func (c *controlPlane) configureAdminGroups() error {
	if len(c.adminGroups()) == 0 {
		return nil
	}
	_, blind := c.Blind()
	if _, given := c.Env.Given(oidcIssuer); c.spec.OIDC == nil && !given && !blind {
		return plan.Invalid("spec.bootstrap.adminGroups", "groups come from single sign-on: set spec.oidc, or remove this")
	}

	roles := map[string][]string{}
	for _, group := range c.adminGroups() {
		roles[group] = []string{"owner"}
	}
	mapping, err := json.Marshal(roles)
	if err != nil {
		return fmt.Errorf("cannot encode spec.bootstrap.adminGroups: %w", err)
	}
	var field string
	if c.spec.OIDC != nil {
		field = c.spec.OIDC.GroupField
	}
	c.Env.Default(oidcRoleField, cmp.Or(field, "groups"))
	c.Env.Default("CODER_OIDC_USER_ROLE_MAPPING", string(mapping))
	return nil
}

// holdPasswordAuth keeps password sign-in on until bootstrap, which needs it, has completed once.
// After that, or where Coder runs without it already, only the annotation brings it back.
func (c *controlPlane) holdPasswordAuth() {
	if !c.Env.IsTrue(env.DisablePasswordAuth) {
		return
	}
	requested := c.Annotations[v1alpha1.AnnotationAllowPasswordAuth] == "true"
	if requested {
		c.Warn("Password sign-in is on: remove the annotation %s once the operator has access again.", v1alpha1.AnnotationAllowPasswordAuth)
	}
	if requested || c.spec.Bootstrap.On() && !c.db.Record.Bootstrapped && !c.runsWithoutPasswords() {
		c.Env.Force(env.Text(env.DisablePasswordAuth, "false"))
	}
}

func (c *controlPlane) runsWithoutPasswords() bool {
	running := c.ExistingContainer()
	return running != nil && c.db.InUse() && env.New(c.Observed, running.Args, running.Env, running.EnvFrom).IsTrue(env.DisablePasswordAuth)
}

// commaSeparated writes a list as Coder reads one: a line of CSV.
func commaSeparated(items []string) string {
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
