package database

import (
	"net/url"
	"strings"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/names"
)

// unknownDatabase is the ID of a database that adopted pods use, if their URL can't be read.
const unknownDatabase annotation.DatabaseID = "unknown"

// clusterID returns the ID of a Cluster, which may have yet to be made. It follows the UID, since a Cluster that is
// made again under its name holds other data.
func clusterID(cluster *cnpg.Cluster) annotation.DatabaseID {
	if cluster == nil {
		return annotation.NewCluster
	}
	return annotation.NewCluster + annotation.DatabaseID("-"+names.Hash(string(cluster.UID)))
}

// externalID returns the ID of the database at a URL. It follows the server and the database's name, so that a new
// password or Secret is no move.
func externalID(text string) annotation.DatabaseID {
	address, err := parseAsCoder(strings.TrimSpace(text))
	if err != nil || !isPostgresURL(address) {
		// It is a list of keywords, or else Coder won't start.
		return patternID(text)
	}
	place := []string{serverOf(address.Host), strings.TrimPrefix(address.Path, "/")}
	for _, key := range []string{"host", "port", "dbname"} {
		if value := address.Query().Get(key); value != "" {
			place = append(place, key+"="+value)
		}
	}
	return idOf(place)
}

func isPostgresURL(address *url.URL) bool {
	return address.Scheme == "postgres" || address.Scheme == "postgresql"
}

// parseAsCoder escapes the password of a URL that is invalid without that, as Coder does for its driver.
func parseAsCoder(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err == nil {
		return address, nil
	}
	credentials, rest, found := strings.Cut(text, "@")
	if !found {
		return nil, err
	}
	password := strings.LastIndexByte(credentials, ':') + 1
	return url.Parse(credentials[:password] + url.PathEscape(credentials[password:]) + "@" + rest)
}

// serverOf spells a host one way, whatever its case, and whether or not it names the default port.
func serverOf(host string) string { return strings.TrimSuffix(strings.ToLower(host), ":5432") }

func idOf(place []string) annotation.DatabaseID {
	return annotation.DatabaseID("external-" + names.Hash(place...))
}
