package helm

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const chartFile = "Chart.yaml"

// chartMetadata is what a Chart.yaml says of the charts that it depends on.
type chartMetadata struct {
	Dependencies []struct {
		Name    string `json:"name"`
		Alias   string `json:"alias"`
		Version string `json:"version"`
	} `json:"dependencies"`
}

// chartIn returns the Chart.yaml in a folder. It is empty if the input has none.
func (in *input) chartIn(folder string) chartMetadata {
	var chart chartMetadata
	if f := in.fileAt(path.Join(folder, chartFile)); f != nil {
		_, _ = unmarshal(merge(f.documents...), &chart) // A version that can't be read is unknown, and gets a note.
	}
	return chart
}

// unwrap returns a release for each of Coder's charts that a wrapper depends on, or else the release itself.
//
// A wrapper is a chart of the user's own. It has the values of each dependency under the name or the alias of that
// chart, so Coder's coder.env becomes coder.coder.env.
func (r *Release) unwrap() []Release {
	dependencies := r.dependencies()
	if len(dependencies) == 0 {
		return []Release{*r}
	}
	var releases []Release
	for _, key := range dependencies {
		releases = append(releases, r.dependency(key))
	}

	// The notes on the wrapper go with its first dependency, so that they are printed once.
	notes := slices.Clone(r.notes)
	for _, key := range slices.Sorted(maps.Keys(r.Values)) {
		if slices.Contains(dependencies, key) {
			notes.add(key, msgWrapperTemplates)
		} else {
			notes.add(key, msgWrapperKey)
		}
	}
	releases[0].notes = notes
	return releases
}

// dependencies returns the keys under which a wrapper has the values of Coder's charts, or none if it is no wrapper.
func (r *Release) dependencies() []string {
	// The chart and a wrapper may both have a key named coder. Only the wrapper's holds whole values again.
	if looksLikeCoderValues(r.Values) && !looksLikeCoderValues(manifest.Child(r.Values, ChartServer)) {
		return nil
	}
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(r.Values)) {
		values := manifest.Child(r.Values, key)
		disabled := values["enabled"] == false
		if key != "global" && !disabled && looksLikeCoderValues(values) {
			keys = append(keys, key)
		}
	}
	return keys
}

// dependency returns the release under one key of a wrapper. The wrapper's name and version say nothing of Coder's, so
// they are left out.
func (r *Release) dependency(key string) Release {
	values := merge(manifest.Child(r.Values, key)) // Merging one layer copies it.
	// These are for Helm, and the charts read neither.
	delete(values, "enabled")
	delete(values, "global")

	release := Release{
		Namespace: r.Namespace,
		Values:    values,
		origin:    strings.TrimSpace(r.origin + " " + key),
		alias:     key,
		edits:     r.edits,
		beside:    r.beside,
		rendered:  r.rendered,
	}
	// Any other key may be an alias of either chart, which leaves the choice to guessChart.
	if key == ChartProvisioner {
		release.Chart = key
	}
	for _, dependency := range r.wrapper.Dependencies {
		if cmp.Or(dependency.Alias, dependency.Name) == key && isCoderChart(dependency.Name) {
			release.Chart = dependency.Name
			release.Version = coderVersion(dependency.Version)
		}
	}
	return release
}
