package names

import (
	"path"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

// SameCoder reports whether two images hold the same version of Coder, as far as their names tell.
func SameCoder(a, b string) bool {
	if a == b {
		return true
	}
	version := CoderVersion(a)
	return version != "" && version == CoderVersion(b)
}

// ImageTag returns the tag of an image reference, or "".
func ImageTag(image string) string {
	tagged, _, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(path.Base(tagged), ":") // A colon further left is a registry's port.
	return tag
}

var releaseTag = regexp.MustCompile(`^v?(\d+\.\d+\.\d+(?:-rc\.\d+)?)$`)

// CoderVersion returns the version of Coder that an image's tag names, or "" if the tag is no release.
func CoderVersion(image string) string {
	if match := releaseTag.FindStringSubmatch(ImageTag(image)); match != nil {
		return semver.Canonical("v" + match[1])
	}
	return ""
}
