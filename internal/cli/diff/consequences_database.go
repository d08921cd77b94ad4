package diff

import (
	"regexp"
	"slices"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// restartsDatabase finds the fields of a Cluster or an ObjectStore that are part of the database's pods.
var restartsDatabase = regexp.MustCompile(`^spec\.(imageName$|resources\.|plugins\[|instanceSidecarConfiguration\.)`)

const pathHibernation = "metadata.annotations[cnpg.io/hibernation]"

func (p pair) database() (all []Consequence) {
	var fields []Field
	for _, o := range p.after.objects {
		if o.GetKind() != "Cluster" && o.GetKind() != "ObjectStore" {
			continue
		}
		fields = append(fields, p.changes(o)...)
		if old := p.old(o); o.GetKind() == "Cluster" && old != nil && retained(old) && !retained(o) {
			all = say(Warns, msgNotRetained, manifest.Name(o))
		}
	}
	for _, f := range fields {
		old, _ := f.Old.(int64)
		next, _ := f.New.(int64)
		switch {
		case f.Path == pathHibernation && f.New == "on":
			all = append(all, say(Stops, msgStops, "the database")...)
		case f.Path == pathHibernation && f.Old == "on":
			all = append(all, say(Starts, msgStarts, "the database")...)
		case f.Path == "spec.instances" && next < old:
			all = append(all, say(Deletes, msgFewerInstances, old-next, old)...)
		}
	}
	if slices.ContainsFunc(fields, func(f Field) bool { return restartsDatabase.MatchString(f.Path) }) {
		all = append(all, say(Restarts, msgRestartsDatabase)...)
	}
	return all
}
