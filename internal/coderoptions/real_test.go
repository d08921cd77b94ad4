//go:build realcoder

package coderoptions

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// coder runs the binary in $CODER with some variables and no others.
func coder(t *testing.T, variables []string, args ...string) (string, error) {
	t.Helper()
	path := os.Getenv("CODER")
	if _, err := os.Stat(path); err != nil {
		t.Fatal("$CODER names no file: run `make test-coder`")
	}
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, variables...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// realCatalog returns the catalog of the binary's release.
func realCatalog(t *testing.T, command Command) (c *catalog, isEnterprise bool) {
	t.Helper()
	out, err := coder(t, nil, "version")
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	version := regexp.MustCompile(`v\d+\.\d+\.\d+`).FindString(out)
	earlier, later := generated().around(command, version)
	if later == nil || earlier != later {
		t.Skipf("the table doesn't have Coder %s", version)
	}
	// Only a release's own build says in its version that it is the open-source one.
	_, err = coder(t, nil, "wsproxy", "server", "--help")
	return later, err == nil
}

func TestRealNames(t *testing.T) {
	inHelp := regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+) [^\n$]*(?:\$(\w+))?`)
	for command, subcommand := range map[Command][]string{
		Server: {"server"}, Proxy: {"wsproxy", "server"}, Provisioner: {"provisioner", "start"},
	} {
		t.Run(command.String(), func(t *testing.T) {
			c, isEnterprise := realCatalog(t, command)
			if command != Server && !isEnterprise {
				t.Skip("only the enterprise build has this command")
			}
			help, _ := coder(t, nil, append(subcommand, "--help")...)
			listed := inHelp.FindAllStringSubmatch(help, -1)
			if len(listed) < 10 {
				t.Fatalf("the help has too few options: %s", help)
			}
			for _, match := range listed {
				o := c.flags[match[2]]
				if o == nil || o.env != match[3] || o.shorthand != strings.TrimPrefix(match[1], "-") {
					t.Errorf("the help has %q, and the table %+v", match[0], o)
				}
			}

			// The help leaves out hidden flags, so all are given at once, each with a value of its type.
			args := slices.Clone(subcommand)
			for _, candidate := range c.flagNames {
				args = append(args, candidate.name+"="+goodValue(c.flags[candidate.name]))
			}
			if out, err := coder(t, nil, append(args, "--help")...); err != nil {
				t.Errorf("Coder rejects the table's flags: %s", out[max(0, len(out)-500):])
			}
		})
	}
}

func goodValue(o *option) string {
	if o.value == choice {
		return o.choices[0]
	}
	return map[valueType]string{boolean: "false", integer: "1", duration: "1h", address: "http://127.0.0.1", hostPort: ":1"}[o.value]
}

func TestRealValues(t *testing.T) {
	c, _ := realCatalog(t, Server)
	var samples []string
	for name, values := range map[string][]string{
		"CODER_UPDATE_CHECK":              {"", "T", "yes", "true\n"},
		"CODER_API_RATE_LIMIT":            {"", "-1", "1k", "1.0", "0x10"},
		"CODER_SESSION_DURATION":          {"", "0", "24", "1w2d", "1.5h", "1y", "2 h"},
		"CODER_DOCS_URL":                  {"a.example.com", "http://a b", "10.0.0.1:80", "http://a/%"},
		"CODER_PPROF_ADDRESS":             {"", "6060", ":http", "::1:80"},
		"CODER_OIDC_GROUP_REGEX_FILTER":   {"*", "(?=a)", "^a$"},
		"CODER_OIDC_SCOPES":               {"a, b", `["a"]`, "[a]", "\n"},
		"CODER_PG_AUTH":                   {"", "PASSWORD", "iam"},
		"CODER_OIDC_GROUP_MAPPING":        {"a=b", "a: 1", `{"a": ["b"]}`, `{"a": "b", "a": "c"}`},
		"CODER_OIDC_USER_ROLE_MAPPING":    {`{"a": "b"}`, `{"a": ["b"]}`, `{"a": ["b"]`},
		"CODER_OIDC_ORGANIZATION_MAPPING": {`{"a": ["b"]}`, `{"a": ["6ba7b810-9dad-11d1-80b4-00c04fd430c8"]}`},
		"CODER_SUPPORT_LINKS":             {`{"name": "a"}`, `[{"name": "a"}]`, `["a"]`},
		"coder_verbose":                   {"yes"},
		"CODER_VERBOS":                    {"yes"},
	} {
		for _, value := range values {
			samples = append(samples, name+"="+value)
		}
	}
	samples = append(samples,
		"--verbos", "-verbose", "-log-json=a", "-vla", "-v=no", "-vx", "-a80", "--access-url", "--api-rate-limit=",
		"--api-rate-limit | -1", "--verbose=", "--oidc-client-id a", "--oidc-client-id | --verbose", "--ai-gateway-enabled", "--tag=a",
	)

	for _, sample := range samples {
		words := strings.Split(sample, " | ")
		// With this flag Coder parses its settings and starts nothing.
		args := []string{"server", "--write-config"}
		var variables []string
		if strings.HasPrefix(sample, "-") {
			args = append(args, words...)
		} else {
			variables = words
		}
		out, err := coder(t, variables, args...)
		got := verdict(Check(Server, c.version, settingsOf(words...)))
		if strings.HasPrefix(got, "refused") != (err != nil) {
			t.Errorf("%q: we say %s\nCoder ends with %v: %.300s", sample, got, err, out)
		}
	}
	t.Logf("compared %d samples with Coder %s", len(samples), c.version)
}
