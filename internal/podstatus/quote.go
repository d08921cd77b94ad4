package podstatus

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/coderplane/coderplane/internal/redact"
)

// maxQuote is the most characters that a quote has.
const maxQuote = 400

var (
	// noise matches a colour, Coder's echo of its arguments, or the name that a refused pod gets anew at each try.
	noise  = regexp.MustCompile(`\x1b\[[0-9;]*m|(?s:^.*\]\) for "coder server": )|^pods? "[^"]*" is `)
	digits = regexp.MustCompile(`\d+`)
	// migrationError matches PostgreSQL's words at the end of a failed migration. Coder prints all of its SQL before
	// them, so the line that starts with "error:" may not even be in the tail of the log.
	migrationError = regexp.MustCompile(`\(details: pq: (.*)\)`)
	// errorCount matches the line that opens a list of errors.
	errorCount = regexp.MustCompile(`\d+ errors? occurred:\s+\* `)
)

// Quote returns the one line of a message that says most, without the secrets and the credentials of any URL.
// It has no full stop, so that it fits into a sentence.
func Quote(message string, secrets []string) string {
	message = noise.ReplaceAllString(message, "")
	message = redact.URLs(redact.Values(message, secrets))

	line := strings.TrimPrefix(errorLine(message), "error: ")
	separates := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	line = strings.Join(strings.FieldsFunc(line, separates), " ")
	return fmt.Sprintf("%.*s", maxQuote, strings.TrimSuffix(line, "."))
}

// errorLine returns the first line of a log that is marked as an error, or else the last line.
func errorLine(log string) string {
	if found := migrationError.FindStringSubmatch(log); found != nil {
		return "a migration fails: " + found[1]
	}
	// The first error of a list takes the place of their count.
	log = errorCount.ReplaceAllString(log, "")

	var last string
	for line := range strings.Lines(strings.TrimSpace(log)) {
		if strings.HasPrefix(line, "error: ") || strings.HasPrefix(line, "panic: ") {
			return line
		}
		last = line
	}
	return last
}

// SameError reports whether two errors differ only in numbers, such as a port or a time.
func SameError(a, b string) bool {
	return digits.ReplaceAllString(a, "") == digits.ReplaceAllString(b, "")
}
