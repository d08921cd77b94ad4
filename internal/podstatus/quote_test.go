package podstatus

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/test/table"
)

func TestQuote(t *testing.T) {
	secrets := []string{"on", "hunter2\n", `a "b" c/d`, "postgres://u:p%40ss@db/x", "first line\nsecond line"}
	for message, want := range map[string]string{
		"\x1b[4mbanner\x1b[0m\nEncountered an error\nerror: bad value.\nmore\n": "bad value",
		"1 error occurred:\n\t* parse A: no\n\n":                                "parse A: no",
		"error: start: 2 errors occurred:\n\t* first\n\t* second\n":             "start: first",
		"CHECK (a <> '');\n (details: pq: row (1) is bad)\n\t* commit: no\n":    "a migration fails: row (1) is bad",
		"parsing flags ([server --a=b\nc]) for \"coder server\": unknown flag":  "unknown flag",
		`pods "coder-x7k2p" is forbidden: exceeded quota`:                       "forbidden: exceeded quota",
		"hunter2 is on":                                    "[secret] is on",
		`"a \"b\" c/d" and a+%22b%22+c%2Fd`:                `"[secret]" and [secret]`,
		"password p@ss, second line":                       "password [secret], [secret]",
		"cannot parse https://user:pa/ss@host/":            "cannot parse https://[secret]@host/",
		"dial postgres://db/x?password=pw&sslmode=disable": "dial postgres://db/x?password=[secret]&sslmode=disable",
		"a\x07b\rc":              "a b c",
		strings.Repeat("é", 500): strings.Repeat("é", maxQuote),
	} {
		table.Check(t, message, want, Quote(message, secrets))
	}
	cut := corev1.ContainerStateTerminated{Message: "ter2 " + strings.Repeat("x", logTail)}
	table.Check(t, "A log may be cut in the middle of a secret.", false, strings.Contains(ExitMessage(cut), "ter2"))
}

func TestTransient(t *testing.T) {
	for message, want := range map[string]bool{
		`Internal error occurred: failed calling webhook "a": no endpoints available`:    true,
		`etcdserver: request timed out`:                                                  true,
		`forbidden: error looking up service account team/coder`:                         true,
		`admission webhook "a" denied the request: the probe needs a timeout`:            false,
		`forbidden: violates PodSecurity "restricted:latest"`:                            false,
		`forbidden: ValidatingAdmissionPolicy 'a' with binding 'b' denied request: none`: false,
	} {
		table.Check(t, message, want, Transient(message))
	}
}
