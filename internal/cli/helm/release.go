package helm

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/helm/storage"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Release is what the input says about one install of a chart. All but the values may be unknown, and empty.
type Release struct {
	// Version is that of Coder, without a v.
	Chart, Version, Namespace string
	Values                    manifest.Fields

	// origin tells the release from others in a message.
	origin string
	// alias is the name under which a wrapper depends on the chart.
	alias string
	notes Notes
}

// ReadHistory returns the releases of Coder's charts in what Helm has stored of one.
func ReadHistory(history []storage.Record) ([]Release, error) {
	current := history[len(history)-1]
	revision, err := current.Read()
	if err != nil {
		return nil, err
	}
	chart := revision.Chart
	r := Release{
		Chart: chart.Metadata.Name, Version: exact(chart.Metadata.AppVersion), Namespace: revision.Namespace,
		// The values of a wrapper, or of an edited copy of the chart, are as much the user's.
		Values: merge(chart.Values, revision.Config),
	}
	if !r.ofCoder() {
		return nil, fmt.Errorf(msgOtherChart, r.Chart)
	}
	// An upgrade that failed may have changed the Deployment.
	for _, record := range history {
		if record.Number() >= current.Number() && record.Status() != storage.Deployed {
			r.notes.add(fmt.Sprint("revision ", record.Number()), msgNotDeployed, record.Status(), current.Number())
		}
	}

	releases := r.unwrap()
	for i, r := range releases {
		// Helm stores no dependency, but the charts label their objects with their version.
		override, _ := r.Values["nameOverride"].(string)
		deployment := manifest.New("apps/v1", "Deployment", r.Namespace, cmp.Or(override, r.alias))
		if o := manifest.Find(revision.Objects, deployment); o != nil && r.Version == "" {
			releases[i].Version = exact(o.GetLabels()["app.kubernetes.io/version"])
		}
	}
	return releases, nil
}

// exactVersion tells a release of the chart from a range, and from the 0.1.0 of a Git checkout.
var exactVersion = regexp.MustCompile(`^=?v?([1-9]\d*\.\d+\.\d+(?:-rc\.\d+)?)$`)

// exact returns the version of Coder that a version of the chart stands for, or "".
func exact(version string) string {
	if m := exactVersion.FindStringSubmatch(version); m != nil {
		return m[1]
	}
	return ""
}

func (r *Release) named() bool { return r.Chart == ChartServer || r.Chart == ChartProvisioner }

// ofCoder reports whether the chart is one of Coder's, a copy of one, or a wrapper.
func (r *Release) ofCoder() bool {
	return r.named() || looksLikeValues(r.Values) || len(r.dependencies()) > 0
}

// chart returns which of Coder's charts it is.
func (r *Release) chart() string {
	if r.named() {
		return r.Chart
	}
	return guessChart(r.Values)
}

// dependencies returns the keys under which a wrapper has the values of Coder's charts.
func (r *Release) dependencies() []string {
	if looksLikeValues(r.Values) && !looksLikeValues(r.Values[ChartServer]) {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Values)), func(key string) bool {
		values := manifest.Child(r.Values, key)
		return key == "global" || values["enabled"] == false || !looksLikeValues(values)
	})
}

// unwrap returns a release for each of Coder's charts that a wrapper depends on, or else the release itself.
func (r *Release) unwrap() []Release {
	keys := r.dependencies()
	if len(keys) == 0 {
		return []Release{*r}
	}
	var all []Release
	for _, key := range keys {
		// The wrapper's name and version say nothing of Coder's.
		inner := Release{
			Namespace: r.Namespace, Values: merge(manifest.Child(r.Values, key)),
			origin: strings.TrimSpace(r.origin + " " + key), alias: key,
		}
		if key == ChartProvisioner {
			inner.Chart = key
		}
		// These are for Helm, and the charts read neither.
		delete(inner.Values, "enabled")
		delete(inner.Values, "global")
		all = append(all, inner)
	}

	notes := slices.Clone(r.notes)
	for _, key := range slices.Sorted(maps.Keys(r.Values)) {
		if slices.Contains(keys, key) {
			notes.add(key, msgWrapperTemplates)
		} else {
			notes.add(key, msgWrapperKey)
		}
	}
	all[0].notes = notes
	return all
}
