package env_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/test/table"
)

var sources = env.Facts{{Name: "s"}: {Data: map[string]string{"URL": "secret"}}, {Name: "late"}: {Pending: true}}

func TestLookup(t *testing.T) {
	const (
		variable = "env: [{name: CODER_URL, value: variable}]"
		source   = "envFrom: [{prefix: CODER_, secretRef: {name: s}}]"
	)
	from := func(ref string) string {
		return "env: [{name: CODER_URL, valueFrom: {secretKeyRef: {key: URL, " + ref + "}}}]"
	}
	extra := func(text string) *env.Value { return &env.Value{Text: text, Field: "spec.extraEnv"} }

	for name, tc := range map[string]struct {
		reason, container string
		want              *env.Value
	}{
		"Unset":       {"Another variable should not count.", "env: [{name: URL, value: a}]", nil},
		"Source":      {"A prefix should be applied.", source, &env.Value{Text: "secret", Field: "spec.envFrom"}},
		"Variable":    {"A variable should outrank a source.", "{" + source + ", " + variable + "}", extra("variable")},
		"Flag":        {"The last flag should outrank both.", "{args: [--url=a, --url, b], " + variable + "}", &env.Value{Text: "b", Field: "spec.extraArgs"}},
		"Twice":       {"The later should count.", "env: [{name: CODER_URL, value: a}, {name: CODER_URL, value: b}]", extra("b")},
		"Reference":   {"It should read as the kubelet builds it.", "env: [{name: A, value: a}, {name: CODER_URL, value: '$(A) $$(A) $(B)'}, {name: B}]", extra("a $(A) $(B)")},
		"Secret":      {"A reference should be followed.", from("name: s"), extra("secret")},
		"Missing":     {"What is missing should be named.", from("name: x"), &env.Value{Field: "spec.extraEnv", Missing: `Secret "x" with key "URL"`}},
		"Optional":    {"The kubelet leaves it out.", from("name: x, optional: true"), nil},
		"NotYetKnown": {"That takes knowing that it is missing.", from("name: late, optional: true"), &env.Value{Field: "spec.extraEnv", Missing: `Secret "late" with key "URL"`}},
	} {
		t.Run(name, func(t *testing.T) {
			var got *env.Value
			if v, ok := env.Read(table.Parse[corev1.Container](t, tc.container), sources).Lookup("CODER_URL"); ok {
				got = &v
			}
			table.Check(t, tc.reason, tc.want, got)
		})
	}
}

func TestMerge(t *testing.T) {
	const users = "{args: [--url, theirs, --verbose], env: [{name: CODER_URL, value: theirs}, {name: A, value: a}]}"
	for name, tc := range map[string]struct {
		reason, user string
		ours         env.Var
		want         string
	}{
		"Default": {"Ours should come first.", "env: [{name: A}]", env.Default("B", "b"), "env: [{name: B, value: b}, {name: A}]"},
		"Empty":   {"An empty default should be left out.", "{}", env.Default("B", ""), "{}"},
		"Text":    {"The kubelet should not expand it.", "{}", env.Default("B", "$(A)"), "env: [{name: B, value: $$(A)}]"},
		"Yields":  {"The user's should win.", users, env.Default("CODER_URL", "ours"), users},
		"Pattern": {
			"It should follow what it refers to.", "env: [{name: A}]", env.DefaultPattern("B", "$(A)"),
			"env: [{name: A}, {name: B, value: $(A)}]",
		},
		"Forced": {
			"It should replace the variable and the flag.", users, env.Force(env.Text("CODER_URL", "ours")),
			"{args: [--verbose], env: [{name: CODER_URL, value: ours}, {name: A, value: a}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got corev1.Container
			got.Args, got.Env = env.Read(table.Parse[corev1.Container](t, tc.user), sources).Merge([]env.Var{tc.ours})
			got.Env = env.Unique(got.Env)
			table.Check(t, tc.reason, table.Parse[corev1.Container](t, tc.want), got)
		})
	}
}

func TestUnique(t *testing.T) {
	const secret = "valueFrom: {secretKeyRef: {name: s, key: k}}"
	for vars, want := range map[string]string{
		"{name: X, value: a}, {name: X, value: b}":                         "{name: X, value: b}",
		"{name: X, value: a}, {name: X, value: '$(X),b $$(X)'}":            "{name: X, value: 'a,b $$(X)'}",
		"{name: X, value: a}, {name: B, value: $(X)}, {name: X, value: b}": "{name: B, value: a}, {name: X, value: b}",
		"{name: X, value: a}, {name: X, value: b}, {name: B, value: $(X)}": "{name: X, value: b}, {name: B, value: $(X)}",
		"{name: X, " + secret + "}, {name: X, value: b}":                   "{name: X, value: b}",
		"{name: X, " + secret + "}, {name: X, value: '$(X),b'}":            "{name: REPLACED_0_X, " + secret + "}, {name: X, value: '$(REPLACED_0_X),b'}",
	} {
		table.Check(t, vars, table.Parse[[]corev1.EnvVar](t, "["+want+"]"), env.Unique(table.Parse[[]corev1.EnvVar](t, "["+vars+"]")))
	}
}
