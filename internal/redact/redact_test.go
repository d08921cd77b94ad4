package redact

import "testing"

func TestValues(t *testing.T) {
	const odd = `a "b" <c>/d`
	for name, tc := range map[string]struct{ secret, text, want string }{
		"AsItIs":           {odd, `bad a "b" <c>/d`, "bad [secret]"},
		"Quoted":           {odd, `bad "a \"b\" <c>/d"`, `bad "[secret]"`},
		"InJSON":           {odd, `{"v":"a \"b\" \u003cc\u003e/d"}`, `{"v":"[secret]"}`},
		"InAQuery":         {odd, "?v=a+%22b%22+%3Cc%3E%2Fd", "?v=[secret]"},
		"InAPath":          {odd, "/a%20%22b%22%20%3Cc%3E%2Fd", "/[secret]"},
		"FoldedSpace":      {"two \t words", "bad two words", "bad [secret]"},
		"OneOfItsLines":    {"first line\nsecond line\n", "bad second line", "bad [secret]"},
		"PasswordOfItsURL": {"postgres://u:p%40ss@db/x", "bad p@ss", "bad [secret]"},
		"TooShort":         {"on", "it is on", "it is on"},
		"Empty":            {"", "nothing", "nothing"},
		"OtherURL":         {odd, "ssh://git@example.com/a", "ssh://git@example.com/a"},
	} {
		if got := Values(tc.text, []string{tc.secret}); got != tc.want {
			t.Errorf("%s: want %s, got %s", name, tc.want, got)
		}
	}
}

func TestValuesMasksTheLongestFirst(t *testing.T) {
	if got := Values("bad hunter2-and-more", []string{"hunter2", "hunter2-and-more"}); got != "bad [secret]" {
		t.Errorf("No part of the longer secret should be left, got %s", got)
	}
}

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"https://user:pa/ss@host/":                    "https://[secret]@host/",
		"postgres://db/x?password=pw&sslmode=disable": "postgres://db/x?password=[secret]&sslmode=disable",
		"https://host/a and me@example.com":           "https://host/a and me@example.com",
	} {
		if got := URLs(text); got != want {
			t.Errorf("URLs(%q): want %s, got %s", text, want, got)
		}
	}
}
