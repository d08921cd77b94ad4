package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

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
func readArgo(app *manifest.Object, in *input) ([]Release, error) {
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
		files := source.valueFiles(in, release.Chart, field+".helm", &release.notes)
		if source.inGit() {
			release.wrapper = source.wrapper(in)
		}
		values, err := source.values(files, field+".helm", &release.notes)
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

// inGit reports whether the chart is a folder of a Git repository.
func (s applicationSource) inGit() bool {
	name, _ := s.chart()
	return name == "" && s.Path != ""
}

// wrapper returns the Chart.yaml of a chart in Git.
func (s applicationSource) wrapper(in *input) chartMetadata {
	files := in.inRepository(path.Join(s.Path, chartFile))
	if len(files) == 0 {
		return chartMetadata{}
	}
	return in.chartIn(files[0].folder())
}

// valueFiles returns the files of the input that the source reads, in order, and notes those that are missing.
func (s applicationSource) valueFiles(in *input, chart, field string, notes *Notes) []*file {
	// Another chart's values.yaml may be in another repository, and must not be taken for Coder's.
	namesCoder := strings.Contains(cmp.Or(chart, path.Base(s.Path)), ChartServer)
	if !namesCoder && !s.inGit() {
		return nil
	}

	var files []*file
	if s.inGit() {
		files = in.inRepository(path.Join(s.Path, "values.yaml"))
	}
	var named []*file
	for _, entry := range s.Helm.ValueFiles {
		if !isPattern(entry) {
			named = append(named, in.inRepository(s.fromRoot(entry))...)
		}
	}
	for i, entry := range s.Helm.ValueFiles {
		found := in.inRepository(s.fromRoot(entry))
		if len(found) == 0 && namesCoder {
			found = in.takeSpare(s.fromRoot(entry), len(s.Helm.ValueFiles) == 1)
		}
		if len(found) == 0 {
			notes.add(check.Item(field+".valueFiles", i), msgFileMissing, entry)
		}
		if isPattern(entry) {
			// A file that is also listed by name takes that place in the order.
			found = slices.DeleteFunc(found, func(f *file) bool { return slices.Contains(named, f) })
		}
		files = append(files, found...)
	}
	return files
}

func isPattern(entry string) bool { return strings.ContainsAny(entry, "*?[") }

// fromRoot returns the path of an entry of valueFiles from the root of its repository. $name/ and / stand for a root.
func (s applicationSource) fromRoot(entry string) string {
	if first, rest, _ := strings.Cut(entry, "/"); first == "" || strings.HasPrefix(first, "$") {
		return rest
	}
	return path.Join(s.Path, entry)
}

// values merges as Argo CD does: the files, then valuesObject or else values, and then each parameter. field is the
// path of s.Helm.
func (s applicationSource) values(files []*file, field string, notes *Notes) (tree, error) {
	if len(s.Helm.FileParameters) > 0 {
		notes.add(field+".fileParameters", msgValuesFiles, field+".valuesObject")
	}
	var layers []tree
	for _, f := range files {
		layer, err := f.values()
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	inline, err := s.inlineValues(field, notes)
	if err != nil {
		return nil, err
	}
	// A parameter changes lists in place, and another Application may read the same file.
	values := runtime.DeepCopyJSON(merge(append(layers, inline)...))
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
