// Package prose words the parts of messages that the function and the command both write.
package prose

import (
	"fmt"
	"strings"
)

// List joins the first few items and counts the rest, so that a message stays short.
func List(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
