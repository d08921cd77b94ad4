package helm

import (
	"regexp"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Release is what the input says about one install of a chart. All but the values may be unknown, and so empty.
type Release struct {
	// Chart is the name of the chart. That of a copy or of a wrapper may be anything.
	Chart string
	// Version is that of Coder, without a v.
	Version   string
	Namespace string
	// Values are the user's, merged from all their sources.
	Values manifest.Fields

	// origin tells the release from others in a message.
	origin string
	// alias is the name under which a wrapper depends on the chart.
	alias string
	// wrapper is the Chart.yaml of the chart, if the input has it.
	wrapper chartMetadata
	// deployment takes the place of the values, if no chart made the release.
	deployment *manifest.Object
	// edits are applied in order to what the chart renders.
	edits []kustomizeEdits
	// beside are the other objects of the input, and rendered are those that Helm stored.
	beside, rendered []*manifest.Object
	// notes were taken while the release was read.
	notes Notes
}

// isCoder reports whether the chart is one of Coder's, a copy of one, or a wrapper around one.
func (r *Release) isCoder() bool {
	return isCoderChart(r.Chart) || looksLikeCoderValues(r.Values) || len(r.dependencies()) > 0
}

// chart returns which of Coder's two charts the release is of.
func (r *Release) chart() string {
	if isCoderChart(r.Chart) {
		return r.Chart
	}
	return guessChart(r.Values)
}

// exactVersion tells a release of the chart from a range, and from the 0.1.0 of a Git checkout.
var exactVersion = regexp.MustCompile(`^=?v?([1-9]\d*\.\d+\.\d+(?:-rc\.\d+)?)$`)

// coderVersion returns the version of Coder that a version of the chart stands for, or "" if that is not certain.
func coderVersion(chartVersion string) string {
	match := exactVersion.FindStringSubmatch(chartVersion)
	if match == nil {
		return ""
	}
	return match[1]
}
