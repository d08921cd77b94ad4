package helm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// helmReleaseSpec holds the fields of a HelmRelease that decide what is installed. The others say when and how.
type helmReleaseSpec struct {
	Chart struct {
		Spec struct {
			Chart       string   `json:"chart"`
			Version     string   `json:"version"`
			ValuesFile  string   `json:"valuesFile"`
			ValuesFiles []string `json:"valuesFiles"`
		} `json:"spec"`
	} `json:"chart"`
	ChartRef struct {
		Kind      string `json:"kind"`
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"chartRef"`
	TargetNamespace string            `json:"targetNamespace"`
	Values          tree              `json:"values"`
	ValuesFrom      []valuesReference `json:"valuesFrom"`
	PostRenderers   []struct {
		Kustomize kustomizeEdits `json:"kustomize"`
	} `json:"postRenderers"`
	CommonMetadata json.RawMessage `json:"commonMetadata"`
	KubeConfig     json.RawMessage `json:"kubeConfig"`
}

// A valuesReference names a key of a ConfigMap or Secret. That holds YAML, or a single value if TargetPath is set.
type valuesReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Literal    bool   `json:"literal"`
}

// readFlux returns the release of a HelmRelease, if it is one of Coder.
func readFlux(helmRelease *manifest.Object, in *input) ([]Release, error) {
	var typed struct {
		Spec helmReleaseSpec `json:"spec"`
	}
	// An error matters only in a release of Coder, so it waits until what could be read has told whose this is.
	_, err := unmarshal(helmRelease.Object, &typed)
	spec := typed.Spec
	namespace := helmRelease.GetNamespace()

	stream := in.objectsNear(in.fileOf[helmRelease])

	release := Release{origin: manifest.Name(helmRelease)}
	release.Chart, release.Version = spec.chart(stream, namespace)
	spec.noteUnsupported(&release.notes)
	if err == nil {
		read := func(ref valuesReference) (string, error) { return ref.read(in, stream, namespace) }
		release.Values, err = spec.mergeValues(read, &release.notes)
	}
	if !release.isCoder() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	release.Namespace = cmp.Or(spec.TargetNamespace, in.namespaceOf(helmRelease))
	for i, renderer := range spec.PostRenderers {
		renderer.Kustomize.origin = check.Item("spec.postRenderers", i) + ".kustomize."
		release.edits = append(release.edits, renderer.Kustomize)
	}
	return []Release{release}, nil
}

// chart returns the name of the chart and the version of Coder, as far as the stream tells them.
func (s helmReleaseSpec) chart(stream []*manifest.Object, namespace string) (name, version string) {
	ref := s.ChartRef
	source := lookUp(stream, ref.Kind, cmp.Or(ref.Namespace, namespace), ref.Name)
	if source == nil {
		// Without its source, the name in a chartRef is the best guess at the name of the chart.
		name = cmp.Or(s.Chart.Spec.Chart, ref.Name)
		return path.Base(name), coderVersion(s.Chart.Spec.Version)
	}

	// The source is an OCIRepository, with a url and a ref, or a HelmChart, with a chart and a version.
	name = cmp.Or(manifest.String(source, "spec", "url"), manifest.String(source, "spec", "chart"))
	version = cmp.Or(
		manifest.String(source, "spec", "ref", "semver"),
		manifest.String(source, "spec", "ref", "tag"),
		manifest.String(source, "spec", "version"),
	)
	return path.Base(name), coderVersion(version)
}

// lookUp returns an object of the stream, or nil. Kustomize may set the namespaces later, so an empty one matches any.
func lookUp(stream []*manifest.Object, kind, namespace, name string) *manifest.Object {
	for _, o := range stream {
		namespaceMatches := namespace == "" || o.GetNamespace() == "" || o.GetNamespace() == namespace
		if namespaceMatches && o.GetKind() == kind && o.GetName() == name {
			return o
		}
	}
	return nil
}

// noteUnsupported notes the fields that change what is installed, but that the import can't follow.
func (s helmReleaseSpec) noteUnsupported(notes *Notes) {
	if s.Chart.Spec.ValuesFile != "" || len(s.Chart.Spec.ValuesFiles) > 0 {
		notes.add("spec.chart.spec.valuesFiles", msgValuesFiles, "spec.values")
	}
	if s.CommonMetadata != nil {
		notes.add("spec.commonMetadata", msgCommonMetadata)
	}
	if s.KubeConfig != nil {
		notes.add("spec.kubeConfig", msgKubeConfig)
	}
}

// mergeValues merges as Flux does: each reference in order, and the inline values last. Before it sets a targetPath,
// Flux also lays the inline values over what it has so far. With an error it returns the inline values, which may still
// tell whether the release is one of Coder.
func (s helmReleaseSpec) mergeValues(read func(valuesReference) (string, error), notes *Notes) (tree, error) {
	values := tree{}
	for i, ref := range s.ValuesFrom {
		field := check.Item("spec.valuesFrom", i)
		text, err := read(ref)
		if err != nil {
			notes.add(field, msgValuesMissing, err)
			continue
		}
		if ref.Kind == "Secret" {
			notes.add(field, msgSecretInOutput, ref.Name)
		}
		if ref.TargetPath != "" {
			values = mergeSharing(values, s.Values)
			if !ref.set(values, text) {
				notes.add(field, msgCannotSet, ref.TargetPath, "spec.values")
			}
			continue
		}
		documents, err := parseDocuments([]byte(text))
		if err != nil {
			return s.Values, fmt.Errorf("%s: %s %q: %w", field, ref.Kind, ref.Name, err)
		}
		values = mergeSharing(values, merge(documents...))
	}
	return merge(values, s.Values), nil
}

// mergeSharing is like merge, but shares with a layer each map that only that layer has. Flux does so, and it decides
// who wins: a targetPath that leads into a shared map or into a list changes the inline values themselves, and so
// lasts. Any other is overwritten by the inline values at the end.
func mergeSharing(under, over tree) tree {
	merged := maps.Clone(under)
	for key, value := range over {
		upper, isMap := value.(tree)
		lower, wasMap := merged[key].(tree)
		if isMap && wasMap {
			value = mergeSharing(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

// set puts the text of a reference at its targetPath, and reports whether it could.
func (r valuesReference) set(values tree, text string) bool {
	if r.Literal {
		return setLiteral(values, r.TargetPath, text)
	}
	return setValue(values, r.TargetPath, targetValue(text))
}

// read returns the text that a reference names. Its errors become part of a note.
func (r valuesReference) read(in *input, stream []*manifest.Object, namespace string) (string, error) {
	o := lookUp(stream, r.Kind, namespace, r.Name)
	if o == nil {
		return "", fmt.Errorf("%s %q is not in the input", r.Kind, r.Name)
	}
	if isEncrypted(o.Object) {
		return "", fmt.Errorf("%s is encrypted", manifest.Name(o))
	}

	key := cmp.Or(r.ValuesKey, "values.yaml")
	if f := in.generatedFrom[generatedKey{o, key}]; f != nil {
		f.used = true
	}
	if text, ok, _ := unstructured.NestedString(o.Object, "stringData", key); ok {
		return text, nil
	}
	text, ok, _ := unstructured.NestedString(o.Object, "data", key)
	if !ok {
		return "", fmt.Errorf("%s has no key %q", manifest.Name(o), key)
	}
	if r.Kind != "Secret" {
		return text, nil
	}
	plain, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", fmt.Errorf("the key %q of %s is not base64", key, manifest.Name(o))
	}
	return string(plain), nil
}

// targetValue gives text the type that Flux does: a string if it is quoted, else what `helm --set` makes of it.
func targetValue(text string) any {
	for _, quote := range []string{`'`, `"`} {
		rest, opens := strings.CutPrefix(text, quote)
		inside, closes := strings.CutSuffix(rest, quote)
		if opens && closes {
			return inside
		}
	}
	return parseSetValue(text)
}
