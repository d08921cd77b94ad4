package database

import (
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/names"
)

// elsewhere is the ID of a database that adopted pods use, and that can't be told.
const elsewhere annotation.DatabaseID = "unknown"

var (
	connectionURI = regexp.MustCompile(`(?s)^postgres(?:ql)?://(?:[^/?]*@)?([^/?]*)/?([^?]*)`)
	placeKeywords = regexp.MustCompile(`(?:^|[?&\s])((?:host|port|dbname)\s*=\s*[^&\s]+)`)
	releaseTag    = regexp.MustCompile(`^v?(\d+\.\d+\.\d+(?:-rc\.\d+)?)$`)
	leadingDigits = regexp.MustCompile(`^\d*`)
)

// clusterID follows the UID, since a Cluster made again under its name holds other data.
func clusterID(c *cnpg.Cluster) annotation.DatabaseID {
	if c == nil {
		return annotation.NewCluster
	}
	return annotation.NewCluster + annotation.DatabaseID("-"+names.Hash(string(c.UID)))
}

// externalID follows the server and the database's name, so that a new password or Secret is no move.
func externalID(url string) annotation.DatabaseID {
	var place []string
	if m := connectionURI.FindStringSubmatch(strings.TrimSpace(url)); m != nil {
		place = append(place, strings.TrimSuffix(strings.ToLower(m[1]), ":5432"), m[2])
	}
	for _, m := range placeKeywords.FindAllStringSubmatch(url, -1) {
		place = append(place, m[1])
	}
	return annotation.DatabaseID("external-" + names.Hash(place...))
}

// versionOf returns the version of Coder that an image's tag names, or "" if the tag is no release.
func versionOf(image string) string {
	if m := releaseTag.FindStringSubmatch(names.ImageTag(image)); m != nil {
		return semver.Canonical("v" + m[1])
	}
	return ""
}

// majorOf reads PostgreSQL's major version from an image's tag, as CloudNativePG does.
func majorOf(image string) string { return leadingDigits.FindString(names.ImageTag(image)) }
