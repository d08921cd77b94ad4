package redact

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGuess(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://a:first/half@db/coder":   "postgres://(hidden)@db/coder",
		"https://abc@example.com/x":          "https://(hidden)@example.com/x",
		"postgres://db/c?password=abc&a=b":   "postgres://db/c?password=(hidden)&a=b",
		"--external-token-encryption-keys=a": "--external-token-encryption-keys=(hidden)",
		`["--oidc-client-secret","abc"]`:     `["--oidc-client-secret","(hidden)"]`,
		`api_key    = "abc"`:                 `api_key    = "(hidden)"`,
		"token = coder_agent.main.token":     "token = coder_agent.main.token",
		"ghcr.io/coder/coder@sha256:abc":     "ghcr.io/coder/coder@sha256:abc",
	} {
		if diff := cmp.Diff(want, Guess(text)); diff != "" {
			t.Errorf("Guess(%q): -want, +got:\n%s", text, diff)
		}
	}
}

func TestSuggestsSecret(t *testing.T) {
	for args, want := range map[[2]string]bool{
		{"CODER_EXTERNAL_TOKEN_ENCRYPTION_KEYS", "abc"}: true,
		{"DB_PASS", "123456"}:                           true,
		{"CODER_DISABLE_PASSWORD_AUTH", "true"}:         false,
		{"CODER_MAX_TOKEN_LIFETIME", "720h"}:            false,
		{"CODER_ACCESS_URL", "https://example.com"}:     false,
	} {
		if got := SuggestsSecret(args[0], args[1]); got != want {
			t.Errorf("SuggestsSecret(%q): want %t, got %t", args, want, got)
		}
	}
}
