package cli

import (
	"io"
	"os"
	"testing"

	"github.com/coderplane/coderplane/test/table"
)

func TestPaint(t *testing.T) {
	open := func(path string) *os.File {
		f, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Close() })
		return f
	}
	terminal := open("/dev/ptmx")
	for name, tc := range map[string]struct {
		reason        string
		out           io.Writer
		term, noColor string
		want          string
	}{
		"Terminal": {reason: "A terminal gets our sequences, and none from the text.", out: terminal, term: "xterm", want: "\x1b[31ma\uFFFD\x1b[0m"},
		"File":     {reason: "A redirection gets none.", out: open(os.DevNull), term: "xterm", want: "a\uFFFD"},
		"Dumb":     {reason: "That terminal would print them.", out: terminal, term: "dumb", want: "a\uFFFD"},
		"NoColor":  {reason: "The user wants none.", out: terminal, term: "xterm", noColor: "1", want: "a\uFFFD"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TERM", tc.term)
			t.Setenv("NO_COLOR", tc.noColor)
			table.Check(t, tc.reason, tc.want, (&Env{Out: tc.out}).Paint(Red, "a\x1b"))
		})
	}
}
