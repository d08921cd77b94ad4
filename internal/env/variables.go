package env

import "strings"

// Variables of Coder that more than one part sets or reads.
const (
	AccessURL           = "CODER_ACCESS_URL"
	WildcardAccessURL   = "CODER_WILDCARD_ACCESS_URL"
	DatabaseURL         = "CODER_PG_CONNECTION_URL"
	DisablePasswordAuth = "CODER_DISABLE_PASSWORD_AUTH"
	ProvisionerDaemons  = "CODER_PROVISIONER_DAEMONS"
	RedirectToAccessURL = "CODER_REDIRECT_TO_ACCESS_URL"
	DerpOnly            = "CODER_PROXY_DERP_ONLY"
	ProvisionerName     = "CODER_PROVISIONER_DAEMON_NAME"
	ProvisionerKey      = "CODER_PROVISIONER_DAEMON_KEY"
)

// flag returns the command-line flag for a variable.
func flag(variable string) string {
	switch variable {
	case DatabaseURL:
		return "--postgres-url"
	case DerpOnly:
		return "--derp-only"
	case ProvisionerName:
		return "--name"
	case ProvisionerKey:
		return "--key"
	}
	return "--" + strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(variable, "CODER_")), "_", "-")
}

// isSwitch reports whether a variable's flag stands alone, and so never takes the next argument.
func isSwitch(variable string) bool {
	switch variable {
	case DisablePasswordAuth, DerpOnly, RedirectToAccessURL,
		"CODER_OIDC_ALLOW_SIGNUPS", "CODER_OIDC_IGNORE_EMAIL_VERIFIED":
		return true
	}
	return strings.HasSuffix(variable, "_ENABLE")
}
