package names

import (
	"path"
	"strings"
)

// ImageTag returns the tag of an image reference, or "".
func ImageTag(image string) string {
	tagged, _, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(path.Base(tagged), ":") // A colon further left is a registry's port.
	return tag
}
