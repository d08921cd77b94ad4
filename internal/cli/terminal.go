package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// A Colour is a parameter of the terminal's SGR sequence.
type Colour string

// The colours of results.
const (
	Bold   Colour = "1"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Terminal reports whether results go to a terminal.
func (e *Env) Terminal() bool { return isTerminal(e.Out) }

func isTerminal(stream io.Writer) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Paint makes text safe to print on Out, as Plain does, and gives it a colour if Out is a terminal.
func (e *Env) Paint(c Colour, text string) string {
	if !e.Terminal() || os.Getenv("NO_COLOR") != "" {
		return Plain(text)
	}
	return "\x1b[" + string(c) + "m" + Plain(text) + "\x1b[0m"
}

// Progress prints a line on Err.
func (e *Env) Progress(format string, args ...any) {
	line := Plain(fmt.Sprintf(format, args...))
	if isTerminal(e.Err) {
		// A meter may be there.
		line = eraseLine + line
	}
	fmt.Fprintln(e.Err, line)
}

// Warn prints a warning on Err.
func (e *Env) Warn(format string, args ...any) { e.Progress("warning: "+format, args...) }

// Plain replaces what a terminal would take for a command. Manifests, logs and events may hold anything.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
