package database

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
)

// Release 51f5257 made the ID of an external database with regular expressions, where externalID parses the URL. The
// two agree on most URLs, but not on one with / or ? in its password. A database keeps the ID that was stored for it,
// since the pod template has the ID, and another would restart Coder and look like a move. Since release 16019ab, the
// record of such a database has both IDs.

var (
	connectionURI = regexp.MustCompile(`(?s)^postgres(?:ql)?://(?:[^/?]*@)?([^/?]*)/?([^?]*)`)
	placeKeywords = regexp.MustCompile(`(?:^|[?&\s])((?:host|port|dbname)\s*=\s*[^&\s]+)`)
)

// earlierExternalID returns the ID that an earlier release stored for the database at a URL, or "" if externalID is the
// one to use. record is the ConfigMap that stands for the database.
func earlierExternalID(record *corev1.ConfigMap, address string, previous annotation.DatabaseID) annotation.DatabaseID {
	stored := annotation.Database.Read(record)
	parsed := externalID(address)

	// Once the two IDs have been seen for one URL, the record pairs them as "stored=parsed", so that the password may
	// change. A pair for another ID is left over, since the field manager of an earlier claim can keep it from going.
	if paired, found := strings.CutPrefix(annotation.DatabaseAlias.Read(record), string(stored)+"="); found {
		if paired == string(parsed) {
			return stored
		}
		return ""
	}
	if earlier := patternID(address); earlier != parsed && earlier == cmp.Or(stored, previous) {
		return earlier
	}
	return ""
}

// patternID returns the ID that release 51f5257 gave a URL. It is still the ID of a text that is no URL.
func patternID(text string) annotation.DatabaseID {
	var place []string
	if match := connectionURI.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		place = append(place, serverOf(match[1]), match[2])
	}
	for _, match := range placeKeywords.FindAllStringSubmatch(text, -1) {
		place = append(place, match[1])
	}
	return idOf(place)
}
