package retire

import (
	"slices"

	"github.com/coderplane/coderplane/internal/cli/helm/storage"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// installed returns the objects of a release as Helm rendered them. An upgrade that failed may have made some.
func installed(records []storage.Record) ([]*manifest.Object, error) {
	var all []*manifest.Object
	for _, record := range slices.Backward(records) {
		if record.Status() == storage.Superseded {
			continue
		}
		revision, err := record.Read()
		if err != nil {
			return nil, err
		}
		all = append(all, manifest.Absent(revision.Objects, all)...)
	}
	return all, nil
}
