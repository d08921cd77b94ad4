package controlplane

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// publicIssuers are the hosts of identity providers at which anyone can make an account.
var publicIssuers = []string{
	"access.line.me", "account.apple.com", "accounts.google.com", "api.login.yahoo.com", "appleid.apple.com",
	"auth.atlassian.com", "cilogon.org", "codeberg.org", "discord.com", "dropbox.com", "facebook.com", "framagit.org",
	"gitea.com", "github.com", "gitlab.com", "huggingface.co", "id.twitch.tv", "linkedin.com", "login.live.com",
	"login.salesforce.com", "orcid.org", "paypal.com", "paypalobjects.com", "salsa.debian.org", "slack.com",
}

// entraDomains are those of Microsoft Entra ID's issuers, in all of its clouds.
var entraDomains = []string{
	"login.chinacloudapi.cn", "login.microsoft.com", "login.microsoftonline.com",
	"login.microsoftonline.us", "login.partner.microsoftonline.cn", "login.windows.net", "sts.chinacloudapi.cn",
	"sts.windows.net",
}

// entraCustomerDomains are those of Entra's products with which customers sign themselves up.
var entraCustomerDomains = []string{"b2clogin.com", "ciamlogin.com"}

// publicEntraTenants stand for all tenants or for personal accounts, the last by its ID.
var publicEntraTenants = []string{"common", "organizations", "consumers", "9188040d-6c67-4c5b-b112-36a304b66dad"}

// firstToDemandVerifiedEmail is the oldest of our releases whose patches refuse a sign-in that lacks the claim
// email_verified (coder/coder#26187).
const firstToDemandVerifiedEmail = "v2.32"

// oidcSettings are those that decide who can sign in, as Coder gets them from spec.oidc or from the user's variables.
type oidcSettings struct {
	// host and tenant are the issuer's host and the start of its path, in lower case.
	host, tenant string

	// These are the texts of Coder's variables, or "" where one isn't set.
	emailDomains, allowedGroups       string
	allowSignups, ignoreEmailVerified string
}

// hasOIDC reports whether an identity provider is named, in spec.oidc or in the user's variables.
func hasOIDC(spec Spec, facts *Facts) bool {
	_, hasIssuer := facts.workload.Env.Given(envIssuer)
	return spec.OIDC != nil || hasIssuer
}

func oidcSettingsOf(spec Spec, facts *Facts) oidcSettings {
	// The user's variable replaces the field, even if it is empty.
	setting := func(variable, field string) string {
		if value, set := facts.workload.Env.Lookup(variable); set {
			return strings.TrimSpace(value.Text)
		}
		return field
	}
	fields := ptr.Deref(spec.OIDC, v1alpha1.OIDC{})
	settings := oidcSettings{
		emailDomains:        setting(envEmailDomain, commaSeparated(fields.EmailDomains)),
		allowedGroups:       setting(envAllowedGroups, ""),
		allowSignups:        setting(envAllowSignups, optionalBool(fields.AllowSignups)),
		ignoreEmailVerified: setting(envIgnoreEmailVerified, optionalBool(fields.IgnoreEmailVerified)),
	}
	issuerURL := setting(envIssuer, string(fields.IssuerURL))
	issuer, err := url.Parse(strings.ToLower(issuerURL))
	if err != nil {
		// Coder doesn't start with such an issuer, so nobody signs in.
		return settings
	}
	settings.host = strings.TrimPrefix(strings.TrimSuffix(issuer.Hostname(), "."), "www.")
	settings.tenant, _, _ = strings.Cut(strings.TrimPrefix(issuer.Path, "/"), "/")
	return settings
}

// hostIn reports whether the issuer's host is one of some domains, or lies below one.
func (o oidcSettings) hostIn(domains []string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		return o.host == domain || strings.HasSuffix(o.host, "."+domain)
	})
}

func (o oidcSettings) usesEntra() bool {
	return o.hostIn(entraDomains) || o.hostIn(entraCustomerDomains)
}

// letsAnyoneSignUp reports whether the world could make accounts in Coder, with nobody having asked for that.
func (o oidcSettings) letsAnyoneSignUp() bool {
	publicTenant := o.usesEntra() && slices.Contains(publicEntraTenants, o.tenant)
	public := slices.Contains(publicIssuers, o.host) || publicTenant || o.hostIn(entraCustomerDomains)
	// Anyone can claim an address in any domain, if Coder doesn't ask for it to be verified.
	unverified, _ := strconv.ParseBool(o.ignoreEmailVerified)
	limitedByDomain := o.emailDomains != "" && !unverified
	limited := limitedByDomain || o.allowedGroups != ""
	return public && !limited && o.allowSignups == ""
}

// refusesEntra reports whether an image would turn away everyone from Entra ID, which sends no email_verified. A tag
// with no version is taken to be a recent one.
func (o oidcSettings) refusesEntra(image string) bool {
	version := names.CoderVersion(image)
	demandsClaim := version == "" || semver.Compare(semver.MajorMinor(version), firstToDemandVerifiedEmail) >= 0
	return o.usesEntra() && demandsClaim && o.ignoreEmailVerified == ""
}

// signOnFault returns why people can't sign in through the identity provider, if that can be told. rolledOut is false
// while pods may run earlier settings.
func signOnFault(spec Spec, facts *Facts, rolledOut bool) *plan.Cause {
	oidc := oidcSettingsOf(spec, facts)
	if oidc.letsAnyoneSignUp() {
		earlierPodsServe := !rolledOut && facts.workload.Deployment.Status.ReadyReplicas > 0
		return signupsUnrestricted(spec, earlierPodsServe)
	}
	if oidc.refusesEntra(facts.database.Image) {
		return emailUnverified(spec)
	}
	return nil
}

func signupsUnrestricted(spec Spec, earlierPodsServe bool) *plan.Cause {
	message := msgSignupsUnrestricted
	if spec.OIDC == nil {
		message += fmt.Sprintf(msgAsVariables, envEmailDomain+" or "+envAllowSignups)
	}
	if earlierPodsServe {
		message += msgSignupsStillOpen
	}
	return &plan.Cause{Reason: v1alpha1.ReasonSignupsUnrestricted, Message: message, Stuck: true}
}

func emailUnverified(spec Spec) *plan.Cause {
	message := msgEmailUnverified
	if spec.OIDC == nil {
		message += fmt.Sprintf(msgAsVariables, envIgnoreEmailVerified)
	}
	return &plan.Cause{Reason: v1alpha1.ReasonEmailUnverified, Message: message, Stuck: true}
}
