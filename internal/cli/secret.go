package cli

import (
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/redact"
)

const msgLiteralSecret = "%s: its value may be a secret, and is in the output: " +
	"before you commit that, move it to a Secret and use valueFrom."

// WarnOfSecrets names the variables whose values should not go to Git with a manifest.
func (e *Env) WarnOfSecrets(o *manifest.Object) {
	var variables []corev1.EnvVar
	_ = fieldpath.Pave(o.Object).GetValueInto("spec.extraEnv", &variables) // It may have none.
	for _, variable := range variables {
		// Flux or the kubelet fills in a reference later, so the manifest holds no secret.
		if strings.Contains(variable.Value, "${") || strings.Contains(variable.Value, "$(") {
			continue
		}
		holdsSecret := redact.Guess(variable.Value) != variable.Value
		if holdsSecret || redact.SuggestsSecret(variable.Name, variable.Value) {
			e.Warn(msgLiteralSecret, variable.Name)
		}
	}
}
