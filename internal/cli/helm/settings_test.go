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

func TestVariableOfFluxHidesNoSetting(t *testing.T) {
	const values = `{coder: {ingress: {enable: true, host: "coder.${DOMAIN}"}, env: [` + database + `, {name: CODER_OIDC_ROLE_FIELD, value: a}]}}`
	releases, err := Read(File{Content: []byte(helmRelease("chart: {spec: {chart: coder, version: 2.35.2}}, values: " + values))})
	if err != nil {
		t.Fatal(err)
	}
	result, err := Import(t.Context(), releases, "")
	if err != nil {
		t.Fatal(err)
	}
	if said := fmt.Sprint(result.Notes); !strings.Contains(said, "write CODER_OIDC_USER_ROLE_FIELD") {
		t.Errorf("the misspelt variable isn't named: %s", said)
	}
}
