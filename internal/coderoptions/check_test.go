package coderoptions

import (
	"fmt"
	"strings"
	"testing"
)

const (
	oldest  = "v2.30.0"
	between = "v2.34.18"
	newest  = "v2.35.2"
	beyond  = "v9.0.0"
)

// settingsOf takes words of the form NAME=VALUE for variables, and all others for arguments.
func settingsOf(words ...string) Settings {
	var settings Settings
	for _, word := range words {
		name, value, isVariable := strings.Cut(word, "=")
		if isVariable && !strings.HasPrefix(word, "-") {
			settings.Variables = append(settings.Variables, Variable{NameField: "env", ValueField: "env", Name: name, Value: Value{Text: value}})
			continue
		}
		field := fmt.Sprintf("args[%d]", len(settings.Arguments))
		settings.Arguments = append(settings.Arguments, Argument{Field: field, Written: word, Value: Value{Text: word}})
	}
	return settings
}

// verdict returns "fine", or a line for each finding that starts with "refused" or "warned".
func verdict(findings []Finding) string {
	if len(findings) == 0 {
		return "fine"
	}
	var lines []string
	for _, finding := range findings {
		word := "warned"
		if finding.Rejected {
			word = "refused"
		}
		lines = append(lines, word+" "+finding.String())
	}
	return strings.Join(lines, "\n")
}

// expect checks a verdict that has one line. want is its start, and then maybe "..." and a part of the rest.
func expect(t *testing.T, findings []Finding, want string) {
	t.Helper()
	got := verdict(findings)
	start, part, _ := strings.Cut(want, "...")
	if !strings.HasPrefix(got, start) || !strings.Contains(got, part) || len(findings) > 1 {
		t.Errorf("want %s\ngot  %s", want, got)
	}
	if strings.Contains(got, "hunter2") {
		t.Errorf("a value is quoted: %s", got)
	}
}

func TestCheck(t *testing.T) {
	for _, tc := range []struct {
		command Command
		version string
		// words have " | " between them.
		words, want string
	}{
		// Names of variables.
		{Server, between, "CODER_OIDC_ROLE_FIELD=hunter2", "warned env: CODER_OIDC_ROLE_FIELD is no setting of the server in v2.30.0 or v2.35.2, " +
			"so Coder v2.34.18 may ignore it: write CODER_OIDC_USER_ROLE_FIELD if you meant that, or remove it."},
		{Server, newest, "CODER_ACESS_URL=a", "warned...v2.35.2 ignores it: write CODER_ACCESS_URL "},
		{Server, newest, "CODER_PROMETHEUS=true", "warned...write CODER_PROMETHEUS_"},
		{Server, newest, "CODER_ENABLE_PROMETHEUS=true", "warned...write CODER_PROMETHEUS_ENABLE "},
		{Server, newest, "CODER_XYZZY=a", "warned...correct the name"},
		{Server, newest, "CODER_A\x1b[2J=a", `warned env: "CODER_A\x1b[2J" is`},
		{Server, newest, "OIDC_CLIENT_ID=a", "warned...write CODER_OIDC_CLIENT_ID "},
		{Server, newest, "CODRE_ACCESS_URL=a", "warned...write CODER_ACCESS_URL "},
		{Server, newest, "OIDC_CLIENT_ID=a | CODER_OIDC_CLIENT_ID=a", "fine"},
		{Server, newest, "coder_verbose=true | TF_LOG=a | TF_VAR_a=a | AWS_REGION=a | HTTPS_PROXY=a | URL=a | NODE_ADDRESS=a", "fine"},
		{Server, newest, "CODER_AGENT_TOKEN=a | CODER_AGENT_SUBSYSTEM=a | CODER_TELEMETRY_INSTALL_SOURCE=a | CODER_WORKSPACE_NAME=a", "fine"},
		{Proxy, newest, "CODER_OIDC_CLIENT_ID=a", "warned...a setting of the server, not of the proxy"},
		{Provisioner, newest, "CODER_PROVISIONERD_TAGS=a=b | CODER_URL=https://a | -t | a | -Oa", "fine"},

		// Versions.
		{Server, oldest, "CODER_AI_GATEWAY_ENABLED=true", "warned...upgrade to v2.35.2 or later"},
		{Server, between, "CODER_AI_GATEWAY_ENABLED=true | --ai-gateway-enabled", "fine"},
		{Server, between, "CODER_AI_GATEWAY_ENABLED=hunter2", "warned...may not start"},
		{Server, oldest, "--ai-gateway-enabled", "refused...was added"},
		{Server, beyond, "CODER_TIME_TRAVEL=true | --time-travel | 1h", "fine"},
		{Server, beyond, "CODER_OIDC_ROLE_FIELD=a", "warned...may ignore it: write CODER_OIDC_USER_ROLE_FIELD"},
		{Server, beyond, "CODER_OIDC_GROUP_FIELD_SEPARATOR=a", "fine"},
		{Server, beyond, "--verbos", "warned...may not start: write --verbose"},
		{Server, "", "CODER_VERBOSE=hunter2", "warned...this Coder may not start"},
		{Server, "v1.0.0", "--ai-gateway-enabled", "fine"},
		{Server, oldest, "CODER_API_RATE_LIMIT=", "fine"},
		{Server, between, "CODER_API_RATE_LIMIT=", "warned...is empty"},
		{Server, newest, "CODER_API_RATE_LIMIT=", "refused...is empty"},

		// Values. TestRealValues compares more with Coder.
		{Server, between, "CODER_VERBOSE=hunter2", "refused env: the value of CODER_VERBOSE is not a boolean, so Coder v2.34.18 would not start: write true or false."},
		{Server, between, "CODER_VERBOSE=true\n", "refused...line break"},
		{Server, between, "CODER_API_RATE_LIMIT=hunter2", "refused...whole number"},
		{Server, between, "CODER_SESSION_DURATION=24", "refused...its unit"},
		{Server, between, "CODER_DOCS_URL=https://a:hunter2", "refused...not a URL"},
		{Server, between, "CODER_PPROF_ADDRESS=6060", "refused...a host and a port"},
		{Server, between, "CODER_OIDC_GROUP_REGEX_FILTER=*hunter2", "refused...regular expression"},
		{Server, between, `CODER_OIDC_SCOPES=["hunter2"]`, "refused...only commas"},
		{Server, between, "CODER_PROXY_TRUSTED_ORIGINS=10.0.0.0/8,::1/128", "fine"},
		{Server, between, "CODER_PROXY_TRUSTED_ORIGINS=10.0.0.0/8,10.0.0.1", "refused...192.0.2.1/32"},
		{Server, "v2.99.0", "CODER_PROXY_TRUSTED_ORIGINS=10.0.0.1", "warned...192.0.2.1/32"},
		{Proxy, between, "--proxy-trusted-origins=10.0.0.1", "refused...192.0.2.1/32"},
		{Server, between, "CODER_EXTERNAL_TOKEN_ENCRYPTION_KEYS=" + strings.Repeat("a", 43) + "=", "fine"},
		{Server, between, "CODER_EXTERNAL_TOKEN_ENCRYPTION_KEYS=" + strings.Repeat("a", 64), "refused...openssl rand"},
		{Server, between, "CODER_PG_AUTH=hunter2", "refused...write password or awsiamrds"},
		{Server, between, `CODER_OIDC_USER_ROLE_MAPPING={"a": "hunter2"}`, "refused...a map of lists"},
		{Server, between, "CODER_SESSION_DURATION=7d | CODER_PG_AUTH=Password | CODER_VERBOSE=1 | CODER_OIDC_GROUP_MAPPING=a: b", "fine"},
		{Server, between, "CODER_VERBOSE=hunter2 | --verbose", "refused env"},

		// Numbered providers.
		{Server, between, "CODER_EXTERNAL_AUTH_1_ID=a | CODER_EXTERNAL_AUTH_00_ID=a | CODER_GITAUTH_0_ID=a | CODER_AIBRIDGE_PROVIDER_0_KEY=a", "fine"},
		{Server, between, "CODER_EXTERNAL_AUTH_0_CLIENTID=a", "warned...write CODER_EXTERNAL_AUTH_0_CLIENT_ID "},
		{Server, between, "CODER_EXTERNAL_AUTH_1_ID=a | CODER_EXTERNAL_AUTH_1_TYPE=a", "refused...there is no provider 0"},
		{Server, between, "CODER_EXTERNAL_AUTH_CLIENT_ID=a", "refused...as in CODER_EXTERNAL_AUTH_0_CLIENT_ID"},
		{Server, oldest, "CODER_EXTERNAL_AUTH_0_NO_REFRESH=", "refused...is empty"},
		{Server, newest, "CODER_EXTERNAL_AUTH_GITHUB_DEFAULT_PROVIDER_ENABLE=false", "refused...the flag --external-auth-github-default-provider-enable"},
		{Server, between, "CODER_EXTERNAL_AUTH_GITHUB_DEFAULT_PROVIDER_ENABLE=false", "warned...may not start"},

		// Arguments.
		{Server, between, "--verbose | --api-rate-limit | -1 | --tls-enable=false | -v | -vl | a | -la | --url=", "fine"},
		{Server, between, "--acces-url | hunter2", "refused args[0]...write --access-url if you meant that, or remove it. If your Coder does have it"},
		{Server, between, "--api-rate-limit | hunter2", "refused args[1]...whole number"},
		{Server, between, "--tls-enable | true", "refused args[1]...write --tls-enable=true or"},
		{Provisioner, between, "--verbose | false", "warned args[1]...write --verbose=true or"},
		{Server, between, "--access-url", "refused...has no value"},
		{Server, between, "--oidc-client-id | --verbose", "warned...takes the flag after it"},
		{Server, between, "--oidc-client-secret hunter2", "refused...write --oidc-client-secret=VALUE"},
		{Server, between, "-verbose", "refused...write --verbose"},
		{Server, between, "-log-json=a", "warned...write --log-json"},
		{Server, between, "server", "refused...gives the subcommand"},
		{Server, between, "hunter2", "refused...neither a flag nor"},
		{Server, between, "-- | --verbose", "refused args[1]"},
		{Server, between, "--$(A) | a", "fine"},
	} {
		t.Run(tc.version+" "+tc.words, func(t *testing.T) {
			expect(t, Check(tc.command, tc.version, settingsOf(strings.Split(tc.words, " | ")...)), tc.want)
		})
	}
}

// No option has gone between the releases of the generated table, so this has its own.
func TestDropped(t *testing.T) {
	madeUp := newTable(
		[]release{{version: "v1.1.0"}, {version: "v1.5.0"}},
		[]option{{env: "CODER_OLD", flag: "old", first: "v1.1.0", last: "v1.1.0", commands: Server}},
	)
	for _, tc := range []struct{ version, word, want string }{
		{"v1.1.0", "CODER_OLD=a", "fine"},
		{"v1.3.0", "CODER_OLD=a", "warned env: CODER_OLD was dropped at some time after v1.1.0, so Coder v1.3.0 may ignore it"},
		{"v1.5.0", "CODER_OLD=a", "warned env: CODER_OLD was dropped at some time after v1.1.0, so Coder v1.5.0 ignores it"},
		{"v1.9.0", "CODER_OLD=a", "warned...was dropped"},
		{"v1.3.0", "--old=a", "warned...was dropped"},
		{"v1.5.0", "--old=a", "refused...was dropped"},
	} {
		expect(t, madeUp.check(Server, tc.version, settingsOf(tc.word)), tc.want)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("-vl", "CODER_EXTERNAL_AUTH_0_ID=a")
	f.Add("- ", "--=")
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, finding := range Check(Server, between, settingsOf(first, second)) {
			if len(finding.Message) > 2000 || strings.ContainsAny(finding.Message, "\n\x1b") {
				t.Errorf("the message is not one short line: %q", finding.Message)
			}
		}
	})
}
