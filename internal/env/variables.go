package env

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
