package database

import (
	"regexp"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

// annotationID on the pod template says which database those pods use.
const annotationID = "coder.com/database"

// An ID tells one database from another, and holds no secret. It is empty while that is unknown.
type ID string

const (
	// newCluster is the ID of a Cluster that doesn't exist yet.
	newCluster ID = "cluster"
	// elsewhere is the ID of a database that adopted pods use, and that can't be told.
	elsewhere ID = "unknown"
)

// clusterID follows the UID, since a Cluster made again under its name holds other data.
func clusterID(c *cnpg.Cluster) ID {
	if c == nil {
		return newCluster
	}
	return newCluster + ID("-"+names.Hash(string(c.UID)))
}

var (
	connectionURI = regexp.MustCompile(`(?s)^postgres(?:ql)?://(?:[^/?]*@)?([^/?]*)/?([^?]*)`)
	placeKeywords = regexp.MustCompile(`(?:^|[?&\s])((?:host|port|dbname)\s*=\s*[^&\s]+)`)
)

// externalID follows the server and the database's name, so that a new password or Secret is no move.
func externalID(url string) ID {
	var place []string
	if m := connectionURI.FindStringSubmatch(strings.TrimSpace(url)); m != nil {
		place = append(place, strings.TrimSuffix(strings.ToLower(m[1]), ":5432"), m[2])
	}
	for _, m := range placeKeywords.FindAllStringSubmatch(url, -1) {
		place = append(place, m[1])
	}
	return ID("external-" + names.Hash(place...))
}

func (id ID) composed() bool { return strings.HasPrefix(string(id), string(newCluster)) }

// is reports whether pods that were described for id run on other.
func (id ID) is(other ID) bool {
	if id == newCluster {
		return other.composed() && other != newCluster
	}
	return id == other && id != ""
}

// previousID returns the database that Coder was last let start on, or "".
func (d *Database) previousID() ID {
	w := d.w
	if c := w.Foreign(); c != nil && w.PodAnnotation(annotationID) == "" {
		url, given := env.New(w.Observed, c.Args, c.Env, c.EnvFrom).Given(env.DatabaseURL)
		switch {
		case given && url.Missing == "":
			return externalID(url.Text)
		case w.Inherited():
			return elsewhere
		}
	}
	if id := w.PodAnnotation(annotationID); id != "" && w.Running() {
		return ID(id)
	}
	return ID(d.options.LastID)
}

// guard halts a move to another database until the user confirms that very move.
func (d *Database) guard() error {
	if d.previous == "" || d.previous.is(d.ID) {
		return nil
	}
	target := d.ID
	if target.composed() {
		target = newCluster // The code must not change when the Cluster appears.
	}
	code := names.Hash(string(d.previous), string(target))
	if d.w.Annotations[v1alpha1.AnnotationConfirmDatabase] == code {
		return nil
	}

	if d.previous.composed() && d.ID.composed() {
		return &Halt{Stop: cnpg.Clusters.Get(d.w.Observed, d.name) != nil, Condition: plan.Unmet(v1alpha1.TypeDatabaseReady, v1alpha1.ReasonDatabaseVanished,
			"The Cluster %q that Coder ran on is gone. To go on with a new one, which is empty unless spec.database.recovery fills it, set the annotation %s=%s.",
			d.name, v1alpha1.AnnotationConfirmDatabase, code)}
	}
	return &Halt{Condition: plan.Unmet(v1alpha1.TypeDatabaseReady, v1alpha1.ReasonDatabaseChanged,
		"The spec points to another database than the one Coder runs on, and no data is copied. Undo that, or confirm the move with the annotation %s=%s.",
		v1alpha1.AnnotationConfirmDatabase, code)}
}
