package helm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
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
	PostRenderers   []json.RawMessage `json:"postRenderers"`
	CommonMetadata  json.RawMessage   `json:"commonMetadata"`
	KubeConfig      json.RawMessage   `json:"kubeConfig"`
}

type valuesReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
}

// readFlux returns the release of a HelmRelease, if it is one of Coder. The objects hold what it refers to.
func readFlux(hr *manifest.Object, objects []*manifest.Object) ([]Release, error) {
	var typed struct {
		Spec helmReleaseSpec `json:"spec"`
	}
	_, err := decode(hr.Object, &typed)
	spec := typed.Spec
	r := Release{origin: manifest.Name(hr), Namespace: cmp.Or(spec.TargetNamespace, hr.GetNamespace())}
	r.Chart, r.Version = spec.chart(objects, hr.GetNamespace())
	spec.noteRest(&r.notes)
	if err == nil {
		r.Values, err = spec.allValues(objects, hr.GetNamespace(), &r.notes)
	}
	if !r.ofCoder() {
		return nil, nil
	}
	return []Release{r}, err
}

// chart returns a name and a version. Those of a chartRef are in the source that it names.
func (s helmReleaseSpec) chart(objects []*manifest.Object, namespace string) (name, version string) {
	name, version = cmp.Or(s.Chart.Spec.Chart, s.ChartRef.Name), s.Chart.Spec.Version
	if o := lookUp(objects, s.ChartRef.Kind, cmp.Or(s.ChartRef.Namespace, namespace), s.ChartRef.Name); o != nil {
		name = cmp.Or(manifest.String(o, "spec", "url"), manifest.String(o, "spec", "chart"))
		version = cmp.Or(manifest.String(o, "spec", "ref", "semver"), manifest.String(o, "spec", "ref", "tag"),
			manifest.String(o, "spec", "version"))
	}
	return path.Base(name), exact(version)
}

// lookUp returns an object, or nil. Kustomize may set the namespaces later, so an empty one matches any.
func lookUp(objects []*manifest.Object, kind, namespace, name string) *manifest.Object {
	for _, o := range objects {
		near := namespace == "" || cmp.Or(o.GetNamespace(), namespace) == namespace
		if near && o.GetKind() == kind && o.GetName() == name {
			return o
		}
	}
	return nil
}

func (s helmReleaseSpec) noteRest(notes *Notes) {
	if s.Chart.Spec.ValuesFile != "" || len(s.Chart.Spec.ValuesFiles) > 0 {
		notes.add("spec.chart.spec.valuesFiles", msgValuesFiles, "spec.values")
	}
	if len(s.PostRenderers) > 0 {
		notes.add("spec.postRenderers", msgPostRenderers)
	}
	if s.CommonMetadata != nil {
		notes.add("spec.commonMetadata", msgCommonMetadata)
	}
	if s.KubeConfig != nil {
		notes.add("spec.kubeConfig", msgKubeConfig)
	}
}

// allValues merges as Flux does: the references in order, then the inline values, then each targetPath.
func (s helmReleaseSpec) allValues(objects []*manifest.Object, namespace string, notes *Notes) (tree, error) {
	var layers []tree
	var targets []func(tree)
	for i, ref := range s.ValuesFrom {
		field := check.Item("spec.valuesFrom", i)
		text, err := ref.read(objects, namespace)
		if err != nil {
			notes.add(field, msgValuesMissing, err)
			continue
		}
		if ref.Kind == "Secret" {
			notes.add(field, msgSecretInOutput, ref.Name)
		}
		if ref.TargetPath != "" {
			targets = append(targets, func(values tree) {
				if !set(values, ref.TargetPath, targetValue(text)) {
					notes.add(field, msgCannotSet, ref.TargetPath, "spec.values")
				}
			})
			continue
		}
		docs, err := documents([]byte(text))
		if err != nil {
			return s.Values, fmt.Errorf("%s: %s %q: %w", field, ref.Kind, ref.Name, err)
		}
		layers = append(layers, docs...)
	}

	values := merge(append(layers, s.Values)...)
	for _, target := range targets {
		target(values)
	}
	return values, nil
}

func (r valuesReference) read(objects []*manifest.Object, namespace string) (string, error) {
	o, key := lookUp(objects, r.Kind, namespace, r.Name), cmp.Or(r.ValuesKey, "values.yaml")
	if o == nil {
		return "", fmt.Errorf("%s %q is not in the file", r.Kind, r.Name)
	}
	if o.Object["sops"] != nil {
		return "", fmt.Errorf("%s is encrypted", manifest.Name(o))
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
	if len(text) > 1 && strings.ContainsAny(text[:1], `'"`) && text[0] == text[len(text)-1] {
		return text[1 : len(text)-1]
	}
	return scalar(text)
}
