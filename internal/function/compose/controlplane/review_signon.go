package controlplane

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// reviewOIDC checks single sign-on as Coder gets it, from spec.oidc or from the user's variables.
func reviewOIDC(found *check.Review, spec Spec, settings workload.Settings) {
	oidc := ptr.Deref(spec.OIDC, v1alpha1.OIDC{})
	issuer := settings.Or(envIssuer, "spec.oidc.issuerURL", string(oidc.IssuerURL))
	client := settings.Or("CODER_OIDC_CLIENT_ID", "spec.oidc.clientID", oidc.ClientID)
	switch {
	case !settings.Complete:
	case client.Set && !issuer.Set:
		found.Fault(client.Field, "Coder exits unless it has the issuer too: set %s", envIssuer)
	case issuer.Set && !client.Set:
		found.Doubt(issuer.Field, "has no effect without a client: set CODER_OIDC_CLIENT_ID")
	}
	if !issuer.Set || !client.Set {
		return
	}

	found.Dialed(issuer.Field, issuer.Text, spec.workload.HasSidecar())
	if strings.Contains(issuer.Text, "/.well-known/") {
		found.Fault(issuer.Field, "Coder adds /.well-known/openid-configuration itself: remove that")
	}
	if client.Text != strings.TrimSpace(client.Text) {
		found.Doubt(client.Field, "starts or ends with white space: remove that")
	}

	scopes := settings.Or("CODER_OIDC_SCOPES", "spec.oidc.scopes", commaSeparated(oidc.Scopes))
	reviewScopes(found, scopes, oidc.Scopes)
	reviewEmailDomains(found, spec, settings)
	if settings.Complete {
		reviewClientSecret(found, oidc, settings)
		reviewClaims(found, spec, settings, scopes)
	}
}

// listOf splits one of Coder's lists. An item with a comma is quoted there, and its pieces keep their quotes here.
func listOf(text string) []string { return strings.Split(text, ",") }

func reviewScopes(found *check.Review, scopes workload.Setting, written []string) {
	if scopes.Text == "" {
		return
	}
	// Coder joins the scopes with spaces, so an item that has spaces already asks for each of its words.
	asked := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(scopes.Text, `"`, ""), ",", " "))
	isList := func(scope string) bool { return strings.Contains(scope, ",") }
	switch {
	case !slices.Contains(asked, "openid"):
		found.Fault(scopes.Field, "lacks openid, without which nobody can sign in: add it")
	case slices.ContainsFunc(written, isList):
		found.Doubt("spec.oidc.scopes", "has an entry with a comma in it: give each scope an entry of its own")
	}
}

// emailDomain matches what can follow the @ of an address. Coder drops an @ in front.
var emailDomain = regexp.MustCompile(`^@?[^\s@*/:".][^\s@*/:"]*$`)

func reviewEmailDomains(found *check.Review, spec Spec, settings workload.Settings) {
	written := ptr.Deref(spec.OIDC, v1alpha1.OIDC{}).EmailDomains
	setting := settings.Or(envEmailDomain, "spec.oidc.emailDomains", commaSeparated(written))
	if setting.Text == "" {
		return
	}
	domains := listOf(setting.Text)
	for _, domain := range domains {
		if domain != "" && !emailDomain.MatchString(domain) {
			found.Doubt(setting.Field, "has an entry that no address can match, since Coder compares the whole domain: "+
				"list each one, such as example.com, with no wildcard or space")
			return
		}
	}

	if !spec.Bootstrap.On() {
		return
	}
	for i, admin := range spec.Bootstrap.AdminUsers {
		_, own, _ := strings.Cut(admin.Email, "@")
		admits := func(domain string) bool { return strings.EqualFold(strings.TrimPrefix(domain, "@"), own) }
		if admin.LoginType == v1alpha1.LoginOIDC && !slices.ContainsFunc(domains, admits) {
			found.Doubt(check.Item("spec.bootstrap.adminUsers", i)+".email",
				"can't sign in, since its domain isn't allowed: add that to %s", setting.Field)
		}
	}
}

func reviewClientSecret(found *check.Review, oidc v1alpha1.OIDC, settings workload.Settings) {
	secretName := ptr.Deref(oidc.ClientSecretRef, v1alpha1.SecretKeyRef{}).Name
	secret := settings.Or("CODER_OIDC_CLIENT_SECRET", "spec.oidc.clientSecretRef", string(secretName))
	key := settings.Get("CODER_OIDC_CLIENT_KEY_FILE")
	if secret.Set && key.Set {
		found.Fault(key.Field, "Coder exits if it has this beside a client secret: remove one of the two")
	}
}

// reviewClaims finds settings that depend on a claim which nothing names.
func reviewClaims(found *check.Review, spec Spec, settings workload.Settings, scopes workload.Setting) {
	written := ptr.Deref(spec.OIDC, v1alpha1.OIDC{}).GroupField
	// With the scope groups, Coder takes the claim of that name.
	mayAskForGroups := scopes.Set && scopes.Text == "" || slices.Contains(listOf(scopes.Text), "groups")
	if !settings.Or("CODER_OIDC_GROUP_FIELD", "spec.oidc.groupField", written).Set && !mayAskForGroups {
		if allowed := settings.Get(envAllowedGroups); allowed.Set {
			found.Fault(allowed.Field, "Coder exits unless it knows the claim with the groups: set spec.oidc.groupField")
		}
		if mapping := settings.Get("CODER_OIDC_GROUP_MAPPING"); mapping.Set {
			found.Doubt(mapping.Field, "has no effect until Coder knows the claim with the groups: set spec.oidc.groupField")
		}
	}

	const roleField = "CODER_OIDC_USER_ROLE_FIELD"
	mapping := settings.Get(envRoleMapping)
	if mapping.Set && !settings.Get(roleField).Set && !spec.hasAdminGroups() {
		found.Doubt(mapping.Field, "has no effect until Coder knows the claim with the roles: set %s", roleField)
	}
}

// reviewGitHub checks sign-in through a GitHub app of the user's own. Coder exits unless it is told who may use that.
func reviewGitHub(found *check.Review, settings workload.Settings) {
	const prefix = "CODER_OAUTH2_GITHUB_"
	client := settings.Get(envGitHubClient)
	if !client.Set || !settings.Complete {
		return
	}
	everyone := settings.Get(prefix + "ALLOW_EVERYONE")
	organizations := settings.Get(prefix + "ALLOWED_ORGS")
	teams := settings.Get(prefix + "ALLOWED_TEAMS")
	lacksOrganization := func(team string) bool { return !strings.Contains(team, "/") }

	switch {
	case everyone.On() && (organizations.Text != "" || teams.Text != ""):
		found.Fault(everyone.Field, "Coder exits if it has this beside allowed organizations or teams: remove it, or those")
	case (!everyone.Set || everyone.Off()) && !organizations.Set:
		found.Fault(client.Field, "Coder exits unless it is told who may sign in: set %sALLOWED_ORGS", prefix)
	case teams.Text != "" && slices.ContainsFunc(listOf(teams.Text), lacksOrganization):
		found.Fault(teams.Field, "Coder exits on a team without its organization: write ORGANIZATION/TEAM")
	}
}

// reviewSessions checks two lifetimes that Coder compares at its start, whether or not it serves as an OAuth provider.
func reviewSessions(found *check.Review, settings workload.Settings) {
	const refreshLifetime = "CODER_DEFAULT_OAUTH_REFRESH_LIFETIME"
	session := settings.Get("CODER_SESSION_DURATION")
	if !session.Set || !settings.Complete {
		return
	}
	refresh := settings.Or(refreshLifetime, "", "720h")
	sessionTime, sessionErr := time.ParseDuration(session.Text)
	refreshTime, refreshErr := time.ParseDuration(refresh.Text)
	if cmp.Or(sessionErr, refreshErr) == nil && sessionTime >= refreshTime {
		found.Fault(session.Field, "Coder exits unless this is below %s, which is %s: raise that",
			refreshLifetime, refresh.Text)
	}
}

// hostedServices are the types of external authentication whose URLs Coder knows.
var hostedServices = []string{"azure-devops", "bitbucket", "bitbucket-cloud", "gitea", "github", "gitlab", "slack"}

func reviewExternalAuth(found *check.Review, spec Spec, facts *Facts, settings workload.Settings) {
	for i, service := range spec.ExternalAuth {
		field := check.Item("spec.externalAuth", i)
		reviewName(found, field+".id", service.ID)
		if _, err := syntax.Parse(service.Regex, syntax.Perl); err != nil {
			found.Fault(field+".regex", "Coder exits on it (%.200s): write a regular expression, such as github\\.com", err)
		}
		if !settings.Complete {
			continue
		}

		// The user's variables may add to an entry.
		prefix := externalAuthPrefix(i, externalAuthDigits(spec, facts))
		authURL := settings.Or(prefix+"AUTH_URL", field+".authURL", service.AuthURL)
		tokenURL := settings.Or(prefix+"TOKEN_URL", field+".tokenURL", service.TokenURL)
		found.Dialed(tokenURL.Field, tokenURL.Text, spec.workload.HasSidecar())

		kind := strings.ToLower(service.Type)
		isOwnGitHub := kind == "github" && authURL.Text != "" && !strings.HasPrefix(authURL.Text, "https://github.com/")
		switch {
		case !authURL.Set && !slices.Contains(hostedServices, kind):
			found.Doubt(field+".type", "Coder knows no address for %.64q: set authURL and tokenURL, or use one of %s",
				service.Type, strings.Join(hostedServices, ", "))
		case isOwnGitHub && !tokenURL.Set:
			found.Doubt(field+".tokenURL", "is missing beside authURL, so Coder would ask github.com: set it, and validateURL")
		case isOwnGitHub && !settings.Or(prefix+"VALIDATE_URL", "", service.ValidateURL).Set:
			found.Fault(field+".validateURL", "is missing beside authURL, so Coder would send your users' tokens to "+
				"github.com: set it, as in https://github.example.com/api/v3/user")
		case isOwnGitHub && !settings.Or(prefix+"REGEX", "", service.Regex).Set:
			found.Doubt(field+".regex", "is missing, so Git would get the token for github.com and not for your host: "+
				"set it, as in github\\.example\\.com")
		}
	}
}
