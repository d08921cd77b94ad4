package redact

import "regexp"

// Hidden stands for a value that may be a secret.
const Hidden = "(hidden)"

var (
	secretName = regexp.MustCompile(`(?i)secret|pass|token|psk|key|credential|header|webhook`)
	// plainValue matches no value, a switch or a duration, as of CODER_DISABLE_PASSWORD_AUTH and
	// CODER_MAX_TOKEN_LIFETIME.
	plainValue = regexp.MustCompile(`^(|true|false|(\d+[dhms])+)$`)
	// secretText matches the credentials of a URL, or the value of a flag, parameter or Terraform attribute that is
	// named like a secret. Its groups are the text around the value, which stays.
	secretText = regexp.MustCompile(
		`(?i)(://)[^\s"]*(@)|((?:secret|password|token|psk|[-_]keys?)(?:=|","|\s*=\s*\\?"))[^\s"&]+`)
)

// SuggestsSecret reports whether a variable is named like a secret, and has a value that could be one.
func SuggestsSecret(name, value string) bool {
	return secretName.MatchString(name) && !plainValue.MatchString(value)
}

// Guess hides the parts of a text that look like secrets.
func Guess(text string) string {
	return secretText.ReplaceAllString(text, "${1}${3}"+Hidden+"${2}")
}
