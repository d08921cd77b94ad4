package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// applicationSpec holds the fields of an Application that decide what is installed, and where.
type applicationSpec struct {
	Destination struct {
		Name      string `json:"name"`
		Server    string `json:"server"`
		Namespace string `json:"namespace"`
	} `json:"destination"`
	Source  applicationSource   `json:"source"`
	Sources []applicationSource `json:"sources"`
}

// An applicationSource leaves out helm.releaseName. The charts put it only in a selector, which an adoption keeps.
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
	if _, err := decode(app.Object, &typed); err != nil {
		return nil, err
	}
	spec := typed.Spec
	sources, fieldOf := spec.Sources, func(i int) string { return check.Item("spec.sources", i) }
	if len(sources) == 0 {
		sources, fieldOf = []applicationSource{spec.Source}, func(int) string { return "spec.source" }
	}

	var all []Release
	var notes Notes
	for i, s := range sources {
		r := Release{origin: manifest.Name(app), Namespace: cmp.Or(s.Helm.Namespace, spec.Destination.Namespace)}
		r.Chart, r.Version = s.chart()
		var err error
		r.Values, err = s.values(fieldOf(i)+".helm", &r.notes)
		// A folder of that name may hold a wrapper whose values are all in files.
		switch ours := r.ofCoder() || len(r.notes) > 0 && path.Base(s.Path) == ChartServer; {
		case ours && err != nil:
			return nil, err
		case ours:
			all = append(all, r)
		case s.Chart != "" || s.Path != "": // Any other only holds value files.
			notes.add(fieldOf(i), msgOtherSource)
		}
	}
	if to := cmp.Or(spec.Destination.Server, spec.Destination.Name, "in-cluster"); to != "in-cluster" &&
		!strings.HasPrefix(to, "https://kubernetes.default.svc") {
		notes.add("spec.destination", msgKubeConfig)
	}
	if len(all) > 0 {
		all[0].notes = append(all[0].notes, notes...)
	}
	return all, nil
}

// chart returns a name and a version. A revision of a Git repository is not that of a chart in it.
func (s applicationSource) chart() (name, version string) {
	if strings.HasPrefix(s.RepoURL, "oci://") {
		s.Chart = cmp.Or(s.Chart, s.RepoURL)
	}
	if s.Chart == "" {
		return "", ""
	}
	return path.Base(s.Chart), exact(fmt.Sprint(s.TargetRevision))
}

// values merges as Argo CD does: valuesObject or else values, and then each parameter.
func (s applicationSource) values(field string, notes *Notes) (tree, error) {
	h := s.Helm
	if len(h.ValueFiles) > 0 {
		notes.add(field+".valueFiles", msgValuesFiles, field+".valuesObject")
	}
	if len(h.FileParameters) > 0 {
		notes.add(field+".fileParameters", msgValuesFiles, field+".valuesObject")
	}

	layers := []tree{h.ValuesObject}
	if h.ValuesObject == nil {
		var err error
		if layers, err = documents([]byte(h.Values)); err != nil {
			return nil, fmt.Errorf("%s.values: %w", field, err)
		}
	} else if h.Values != "" {
		notes.add(field+".values", msgValuesOutranked)
	}

	values := merge(layers...)
	for i, p := range h.Parameters {
		value := scalar(p.Value)
		if p.ForceString {
			value = p.Value
		}
		if !set(values, p.Name, value) {
			notes.add(check.Item(field+".parameters", i), msgCannotSet, p.Name, field+".valuesObject")
		}
	}
	return values, nil
}
