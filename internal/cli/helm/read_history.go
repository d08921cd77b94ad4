package helm

import (
	"cmp"
	"fmt"

	"github.com/coderplane/coderplane/internal/cli/helm/storage"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// ReadHistory returns the releases of Coder's charts in what Helm has stored of one release. There are several if its
// chart is a wrapper. The history is in the order of storage.History. services are those of its namespace.
func ReadHistory(history []storage.Record, services []*manifest.Object) ([]Release, error) {
	current := history[len(history)-1]
	revision, err := current.Read()
	if err != nil {
		return nil, err
	}
	release := Release{
		Chart:     revision.Chart.Metadata.Name,
		Version:   coderVersion(revision.Chart.Metadata.AppVersion),
		Namespace: revision.Namespace,
		// The values of a wrapper, or of an edited copy of the chart, are as much the user's.
		Values: merge(revision.Chart.Values, revision.Config),

		beside:   services,
		rendered: revision.Objects,
	}
	if !release.isCoder() {
		return nil, fmt.Errorf(msgOtherChart, release.Chart)
	}

	// An upgrade that failed may have changed the Deployment, so what runs may not be what is imported.
	for _, record := range history {
		if record.Number() >= current.Number() && record.Status() != storage.Deployed {
			release.notes.add(fmt.Sprint("revision ", record.Number()), msgNotDeployed, record.Status(), current.Number())
		}
	}

	releases := release.unwrap()
	for i := range releases {
		if releases[i].Version == "" {
			releases[i].Version = versionOfDeployment(releases[i], revision.Objects)
		}
	}
	return releases, nil
}

// versionOfDeployment returns the version of a wrapper's dependency, or "". Helm stores none, but Coder's charts label
// their objects with it.
func versionOfDeployment(release Release, rendered []*manifest.Object) string {
	nameOverride, _ := release.Values["nameOverride"].(string)
	name := cmp.Or(nameOverride, release.alias)
	deployment := manifest.Find(rendered, manifest.New("apps/v1", "Deployment", release.Namespace, name))
	if deployment == nil {
		return ""
	}
	return coderVersion(deployment.GetLabels()["app.kubernetes.io/version"])
}
