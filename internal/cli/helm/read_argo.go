package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// applicationSpec holds the fields of an Application that decide what is installed, and where.
type applicationSpec struct {
	Destination applicationDestination `json:"destination"`
	Source      applicationSource      `json:"source"`
	// Sources outranks Source.
	Sources []applicationSource `json:"sources"`
}

type applicationDestination struct {
	Name      string `json:"name"`
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

// An applicationSource is a chart with its values. It leaves out helm.releaseName: the charts put that only in a
// selector, which an adoption keeps.
type applicationSource struct {
	RepoURL        string `json:"repoURL"`
	Chart          string `json:"chart"`
	Path           string `json:"path"`
	TargetRevision any    `json:"targetRevision"`
	Helm           struct {
		Namespace      string            `json:"namespace"`
		Values         string            `json:"values"`
		ValuesObject   tree              `json:"valuesObject"`
		ValueFiles     []string          `json:"valueFiles"`
		FileParameters []json.RawMessage `json:"fileParameters"`
		Parameters     []struct {
			Name        string `json:"name"`
			Value       string `json:"value"`
			ForceString bool   `json:"forceString"`
		} `json:"parameters"`
	} `json:"helm"`
}

// readArgo returns a release for each source of an Application that is one of Coder.
func readArgo(app *manifest.Object) ([]Release, error) {
	var typed struct {
		Spec applicationSpec `json:"spec"`
	}
	if _, err := unmarshal(app.Object, &typed); err != nil {
		return nil, err
	}
	spec := typed.Spec

	var releases []Release
	var appNotes Notes
	for field, source := range spec.sources() {
		release := Release{origin: manifest.Name(app), Namespace: cmp.Or(source.Helm.Namespace, spec.Destination.Namespace)}
		release.Chart, release.Version = source.chart()
		values, err := source.values(field+".helm", &release.notes)
		release.Values = values

		// A folder named coder may hold a wrapper whose values are all in files, which a note then says.
		mayBeWrapper := path.Base(source.Path) == ChartServer && len(release.notes) > 0
		if !release.isCoder() && !mayBeWrapper {
			// A source with neither a chart nor a path only lends its value files to the others.
			if source.Chart != "" || source.Path != "" {
				appNotes.add(field, msgOtherSource)
			}
			continue
		}
		// Bad values matter only in a source of Coder.
		if err != nil {
			return nil, err
		}
		releases = append(releases, release)
	}
	if len(releases) == 0 {
		return nil, nil
	}

	if !spec.Destination.inCluster() {
		appNotes.add("spec.destination", msgKubeConfig)
	}
	// The notes on the whole Application go with its first release, so that they are printed once.
	releases[0].notes = append(releases[0].notes, appNotes...)
	return releases, nil
}

// sources yields each source with the path of its field.
func (s applicationSpec) sources() iter.Seq2[string, applicationSource] {
	return func(yield func(string, applicationSource) bool) {
		if len(s.Sources) == 0 {
			yield("spec.source", s.Source)
			return
		}
		for i, source := range s.Sources {
			if !yield(check.Item("spec.sources", i), source) {
				return
			}
		}
	}
}

// inCluster reports whether the destination is the cluster that Argo CD itself runs in.
func (d applicationDestination) inCluster() bool {
	cluster := cmp.Or(d.Server, d.Name)
	return cluster == "" || cluster == "in-cluster" || strings.HasPrefix(cluster, "https://kubernetes.default.svc")
}

// chart returns the name of the chart and the version of Coder, as far as the source tells them.
func (s applicationSource) chart() (name, version string) {
	name = s.Chart
	if name == "" && strings.HasPrefix(s.RepoURL, "oci://") {
		name = s.RepoURL
	}
	if name == "" {
		// The source is a Git repository, whose revision is not the version of a chart in it.
		return "", ""
	}
	return path.Base(name), coderVersion(fmt.Sprint(s.TargetRevision))
}

// values merges as Argo CD does: valuesObject or else values, and then each parameter. field is the path of s.Helm.
func (s applicationSource) values(field string, notes *Notes) (tree, error) {
	if len(s.Helm.ValueFiles) > 0 {
		notes.add(field+".valueFiles", msgValuesFiles, field+".valuesObject")
	}
	if len(s.Helm.FileParameters) > 0 {
		notes.add(field+".fileParameters", msgValuesFiles, field+".valuesObject")
	}
	values, err := s.inlineValues(field, notes)
	if err != nil {
		return nil, err
	}
	for i, parameter := range s.Helm.Parameters {
		value := parseSetValue(parameter.Value)
		if parameter.ForceString {
			value = parameter.Value
		}
		if !setValue(values, parameter.Name, value) {
			notes.add(check.Item(field+".parameters", i), msgCannotSet, parameter.Name, field+".valuesObject")
		}
	}
	return values, nil
}

// inlineValues returns a copy of valuesObject, or else what the text in values holds.
func (s applicationSource) inlineValues(field string, notes *Notes) (tree, error) {
	if s.Helm.ValuesObject != nil {
		if s.Helm.Values != "" {
			notes.add(field+".values", msgValuesOutranked)
		}
		return merge(s.Helm.ValuesObject), nil
	}
	documents, err := parseDocuments([]byte(s.Helm.Values))
	if err != nil {
		return nil, fmt.Errorf("%s.values: %w", field, err)
	}
	return merge(documents...), nil
}
