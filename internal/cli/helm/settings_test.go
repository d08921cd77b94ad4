package helm

import (
	"fmt"
	"strings"
	"testing"
)

func TestCoderSettings(t *testing.T) {
	for variable, want := range map[string]string{
		`{name: CODER_OIDC_ROLE_FIELD, value: "${FIELD}"}`: "write CODER_OIDC_USER_ROLE_FIELD",
		`{name: CODER_UPDATE_CHECK, value: never}`:         "write true or false",
		`{name: CODER_UPDATE_CHECK, value: "${CHECK}"}`:    "",
	} {
		input := helmRelease("chart: {spec: {chart: coder, version: 2.35.2}}, values: {coder: {env: [" + database + ", " + variable + "]}}")
		releases, err := Read(File{Content: []byte(input)})
		if err != nil {
			t.Fatal(err)
		}
		result, err := Import(t.Context(), releases, "")
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(result.Notes)
		}
		if strings.Contains(said, "spec.extraEnv") != (want != "") || !strings.Contains(said, want) {
			t.Errorf("%s: want %q, got %s", variable, want, said)
		}
	}
}
