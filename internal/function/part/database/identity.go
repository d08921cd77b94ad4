package database

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/names"
)

// elsewhere is the ID of a database that adopted pods use, and that can't be told.
const elsewhere annotation.DatabaseID = "unknown"

var (
	connectionURI = regexp.MustCompile(`(?s)^postgres(?:ql)?://(?:[^/?]*@)?([^/?]*)/?([^?]*)`)
	placeKeywords = regexp.MustCompile(`(?:^|[?&\s])((?:host|port|dbname)\s*=\s*[^&\s]+)`)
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
func externalID(text string) annotation.DatabaseID {
	u, err := parseAsCoder(strings.TrimSpace(text))
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return patternID(text) // It is a list of keywords, or Coder won't start.
	}
	place := []string{serverOf(u.Host), strings.TrimPrefix(u.Path, "/")}
	for _, key := range []string{"host", "port", "dbname"} {
		if value := u.Query().Get(key); value != "" {
			place = append(place, key+"="+value)
		}
	}
	return idOf(place)
}

// parseAsCoder escapes the password of a URL that is invalid without that, as Coder does for its driver.
func parseAsCoder(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if credentials, rest, found := strings.Cut(text, "@"); err != nil && found {
		i := strings.LastIndexByte(credentials, ':') + 1
		return url.Parse(credentials[:i] + url.PathEscape(credentials[i:]) + "@" + rest)
	}
	return u, err
}

// patternID equals externalID for most URLs, but misreads one with / or ? in its password. Stored IDs may be its.
func patternID(text string) annotation.DatabaseID {
	var place []string
	if m := connectionURI.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		place = append(place, serverOf(m[1]), m[2])
	}
	for _, m := range placeKeywords.FindAllStringSubmatch(text, -1) {
		place = append(place, m[1])
	}
	return idOf(place)
}

func serverOf(host string) string { return strings.TrimSuffix(strings.ToLower(host), ":5432") }

func idOf(place []string) annotation.DatabaseID {
	return annotation.DatabaseID("external-" + names.Hash(place...))
}

// majorOf reads PostgreSQL's major version from an image's tag, as CloudNativePG does.
func majorOf(image string) string { return leadingDigits.FindString(names.ImageTag(image)) }
