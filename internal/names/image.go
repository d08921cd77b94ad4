package names

import (
	"path"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

// SameCoder reports whether two images hold the same version of Coder, as far as their names tell.
func SameCoder(a, b string) bool {
	version := CoderVersion(a)
	return a == b || version != "" && version == CoderVersion(b)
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
	if m := releaseTag.FindStringSubmatch(ImageTag(image)); m != nil {
		return semver.Canonical("v" + m[1])
	}
	return ""
}
