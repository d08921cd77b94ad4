package status

import (
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/redact"
)

// safeLine returns text from the cluster as one line, with no password of a URL and nothing that commands a terminal.
func safeLine(text string) string {
	oneLine := strings.Join(strings.Fields(redact.URLs(text)), " ")
	return cli.Plain(oneLine)
}

// commaList joins those of some items that aren't empty.
func commaList(items ...string) string {
	isEmpty := func(item string) bool { return item == "" }
	return strings.Join(slices.DeleteFunc(slices.Clone(items), isEmpty), ", ")
}

// labelled returns a value after its label, or nothing if the value is empty.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

// repeats reports whether a message ends with another, as that of a workload does with what it waits for.
func repeats(message, other string) bool { return other != "" && strings.HasSuffix(message, other) }
