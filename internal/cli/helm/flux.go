package helm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/part/check"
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

var (
	// exactVersion tells a release of the chart from a range, and from the 0.1.0 of a Git checkout.
	exactVersion = regexp.MustCompile(`^=?v?([1-9]\d*\.\d+\.\d+(?:-rc\.\d+)?)$`)
	// plainPath is a path of `helm --set` with no escapes.
	plainPath = regexp.MustCompile(`^[\w/-]+(\[\d{1,3}\]|\.[\w/-]+)*$`)
	// variable is what a Kustomization's postBuild substitutes.
	variable = regexp.MustCompile(`(?:^|[^$])(\$\{\w+)[^}]*\}`)
)

func readFlux(content []byte, notes *Notes) (release, error) {
	objects, err := manifest.Parse(content)
	if err != nil {
		return release{}, err
	}
	hr, err := findHelmRelease(objects)
	if err != nil {
		return release{}, err
	}
	if hr.Object["sops"] != nil {
		return release{}, fmt.Errorf(msgEncrypted, manifest.Name(hr))
	}
	var typed struct {
		Spec helmReleaseSpec `json:"spec"`
	}
	if _, err := decode(hr.Object, &typed); err != nil {
		return release{}, err
	}
	spec := typed.Spec
	spec.noteRest(notes)

	r := release{namespace: cmp.Or(spec.TargetNamespace, hr.GetNamespace())}
	if m := exactVersion.FindStringSubmatch(spec.Chart.Spec.Version); m != nil {
		r.version = m[1]
	}
	if r.values, err = spec.allValues(objects, hr.GetNamespace(), notes); err != nil {
		return release{}, err
	}
	text, err := json.Marshal(r.values)
	for _, m := range variable.FindAllSubmatch(text, -1) {
		notes.add(string(m[1])+"}", msgNotSubstituted)
	}
	return r, err
}

func findHelmRelease(objects []*manifest.Object) (*manifest.Object, error) {
	var named, unnamed []*manifest.Object
	for _, o := range objects {
		if o.GetKind() != "HelmRelease" || o.GroupVersionKind().Group != "helm.toolkit.fluxcd.io" {
			continue
		}
		switch chart := manifest.String(o, "spec", "chart", "spec", "chart"); {
		case path.Base(chart) == chartName, manifest.String(o, "spec", "chartRef", "name") == chartName:
			named = append(named, o)
		case chart == "":
			unnamed = append(unnamed, o) // Only the source that chartRef names knows.
		}
	}
	if named == nil {
		named = unnamed
	}
	switch len(named) {
	case 0:
		return nil, errors.New(msgNoHelmRelease)
	case 1:
		return named[0], nil
	}
	return nil, fmt.Errorf(msgTwoReleases, manifest.Name(named[0]), manifest.Name(named[1]))
}

func (s helmReleaseSpec) noteRest(notes *Notes) {
	if s.Chart.Spec.ValuesFile != "" || len(s.Chart.Spec.ValuesFiles) > 0 {
		notes.add("spec.chart.spec.valuesFiles", msgValuesFiles)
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
	var targets [][2]string
	for i, ref := range s.ValuesFrom {
		field := check.Item("spec.valuesFrom", i)
		text, err := ref.read(objects, namespace)
		if err != nil {
			notes.add(field, msgValuesMissing, err)
			continue
		}
		switch {
		case ref.TargetPath == "":
			docs, err := documents([]byte(text))
			if err != nil {
				return nil, fmt.Errorf("%s: %s %q: %w", field, ref.Kind, ref.Name, err)
			}
			layers = append(layers, docs...)
		case plainPath.MatchString(ref.TargetPath) && !strings.HasPrefix(text, "{") && !strings.Contains(text, `\`):
			targets = append(targets, [2]string{ref.TargetPath, text})
		default:
			notes.add(field, msgSetSyntax, ref.TargetPath)
			continue
		}
		if ref.Kind == "Secret" {
			notes.add(field, msgSecretInOutput, ref.Name)
		}
	}

	values := merge(append(layers, s.Values)...)
	for _, t := range targets {
		if err := fieldpath.Pave(values).SetValue(t[0], scalar(t[1])); err != nil {
			return nil, fmt.Errorf("spec.valuesFrom: cannot set the targetPath %s: %w", t[0], err)
		}
	}
	return values, nil
}

func (r valuesReference) read(objects []*manifest.Object, namespace string) (string, error) {
	i := slices.IndexFunc(objects, func(o *manifest.Object) bool {
		return o.GetKind() == r.Kind && o.GetName() == r.Name &&
			(namespace == "" || cmp.Or(o.GetNamespace(), namespace) == namespace)
	})
	if i < 0 {
		return "", fmt.Errorf("%s %q is not in the file", r.Kind, r.Name)
	}
	o, key := objects[i], cmp.Or(r.ValuesKey, "values.yaml")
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

// scalar gives text the type that Flux does: a string if it is quoted, else what `helm --set` makes of it.
func scalar(text string) any {
	if len(text) > 1 && strings.ContainsAny(text[:1], `'"`) && text[0] == text[len(text)-1] {
		return text[1 : len(text)-1]
	}
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (text[0] != '0' || text == "0") {
		return n
	}
	return text
}
