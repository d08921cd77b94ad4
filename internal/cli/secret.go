package cli

import (
	"regexp"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const msgLiteralSecret = "%s: its value may be a secret, and is in the output: " +
	"before you commit that, move it to a Secret and use valueFrom."

// Hidden stands for a value that may be a secret.
const Hidden = "(hidden)"

var (
	secretName = regexp.MustCompile(`(?i)secret|pass|token|psk|key|credential|header|webhook`)
	// plainValue is none, a switch or a duration, as of CODER_DISABLE_PASSWORD_AUTH and CODER_MAX_TOKEN_LIFETIME.
	plainValue = regexp.MustCompile(`^(|true|false|(\d+[dhms])+)$`)
	// secretText finds the credentials of a URL, and the value of such a flag, parameter or Terraform attribute.
	secretText = regexp.MustCompile(
		`(?i)(://)[^\s"]*(@)|((?:secret|password|token|psk|[-_]keys?)(?:=|","|\s*=\s*\\?"))[^\s"&]+`)
)

// SuggestsSecret reports whether the name of a variable does, and its value could be one.
func SuggestsSecret(name, value string) bool {
	return secretName.MatchString(name) && !plainValue.MatchString(value)
}

// Mask hides the parts of a text that look like secrets.
func Mask(text string) string { return secretText.ReplaceAllString(text, "${1}${3}"+Hidden+"${2}") }

// WarnOfSecrets names the variables whose values should not go to Git with a manifest.
func (e *Env) WarnOfSecrets(o *manifest.Object) {
	var variables []corev1.EnvVar
	_ = fieldpath.Pave(o.Object).GetValueInto("spec.extraEnv", &variables) // It may have none.
	for _, v := range variables {
		literal := !strings.Contains(v.Value, "${") && !strings.Contains(v.Value, "$(")
		if literal && (SuggestsSecret(v.Name, v.Value) || Mask(v.Value) != v.Value) {
			e.Warn(msgLiteralSecret, v.Name)
		}
	}
}
