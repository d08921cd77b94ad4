package backup

import (
	"fmt"
	"strings"

	"github.com/coderplane/coderplane/internal/cli"
)

// comments returns the lines that go above the manifest. They may be read long after the command has run, so they
// repeat its warnings.
func (r *restore) comments() string {
	paragraphs := []string{fmt.Sprintf(msgTitle, r.backup.Name, r.backup.Status.StoppedAt)}
	if !isSnapshot(r.backup) {
		paragraphs = append(paragraphs, msgPinned)
	}
	if len(r.needs) > 0 {
		paragraphs = append(paragraphs, msgNeeds+"\n  "+strings.Join(r.needs, "\n  "))
	}
	if r.promoted {
		paragraphs = append(paragraphs, msgPromoted)
	} else {
		paragraphs = append(paragraphs, msgCopy)
	}
	for _, warning := range r.warnings {
		paragraphs = append(paragraphs, "Warning: "+warning)
	}
	return asComments(paragraphs)
}

// asComments returns paragraphs as comments of YAML.
func asComments(paragraphs []string) string {
	text := cli.Plain(strings.Join(paragraphs, "\n\n"))
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		out.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	return out.String()
}
