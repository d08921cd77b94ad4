package reconciler_test

import (
	"testing"

	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func TestRedactFindsEscapedSecrets(t *testing.T) {
	var scope reconciler.Scope
	scope.Hide(`a "b" <c>/d`)
	for form, text := range map[string]string{
		"as it is":    `a "b" <c>/d`,
		"quoted":      `a \"b\" <c>/d`,
		"in JSON":     `a \"b\" \u003cc\u003e/d`,
		"in a query":  `a+%22b%22+%3Cc%3E%2Fd`,
		"in its path": `a%20%22b%22%20%3Cc%3E%2Fd`,
	} {
		if got := scope.Redact("bad " + text); got != "bad [secret]" {
			t.Errorf("A secret %s should be masked, got %s", form, got)
		}
	}
}
