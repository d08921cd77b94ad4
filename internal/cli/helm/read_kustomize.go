package helm

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const groupKustomize = "kustomize.config.k8s.io"

// A kustomization holds the fields of a kustomization.yaml that bear on a release.
type kustomization struct {
	Namespace          string           `json:"namespace"`
	Resources          []string         `json:"resources"`
	Bases              []string         `json:"bases"`
	ConfigMapGenerator []generator      `json:"configMapGenerator"`
	SecretGenerator    []generator      `json:"secretGenerator"`
	HelmCharts         []kustomizeChart `json:"helmCharts"`

	kustomizeEdits `json:",inline"`

	file *file
}

// A generator makes a ConfigMap or a Secret. Each entry has the form KEY=VALUE, and a file may leave out its key.
type generator struct {
	Name     string   `json:"name"`
	Files    []string `json:"files"`
	Literals []string `json:"literals"`
}

// A kustomizeChart is a chart that Kustomize renders.
type kustomizeChart struct {
	Name                  string   `json:"name"`
	Version               string   `json:"version"`
	Namespace             string   `json:"namespace"`
	ValuesFile            string   `json:"valuesFile"`
	ValuesInline          tree     `json:"valuesInline"`
	ValuesMerge           string   `json:"valuesMerge"`
	AdditionalValuesFiles []string `json:"additionalValuesFiles"`
}

func (in *input) addKustomization(f *file, fields tree) error {
	k := &kustomization{file: f}
	if _, err := unmarshal(fields, k); err != nil {
		return err
	}
	in.kustomizations = append(in.kustomizations, k)
	return nil
}

// locate returns the absolute path of one that the kustomization names.
func (k *kustomization) locate(relative string) string { return path.Join(k.file.folder(), relative) }

// generated returns the ConfigMaps and Secrets that Kustomize would make, without the hashes in their names.
func (k *kustomization) generated(in *input) []*manifest.Object {
	var objects []*manifest.Object
	for _, g := range k.ConfigMapGenerator {
		objects = append(objects, k.generate(in, "ConfigMap", g))
	}
	for _, g := range k.SecretGenerator {
		objects = append(objects, k.generate(in, "Secret", g))
	}
	return objects
}

func (k *kustomization) generate(in *input, kind string, g generator) *manifest.Object {
	o := manifest.New("v1", kind, "", g.Name)
	in.fileOf[o] = k.file
	data := tree{}
	for _, literal := range g.Literals {
		key, value, _ := strings.Cut(literal, "=")
		data[key] = value
	}
	for _, entry := range g.Files {
		key, name, hasKey := strings.Cut(entry, "=")
		if !hasKey {
			key, name = path.Base(entry), entry
		}
		f := in.fileAt(k.locate(name))
		if f == nil {
			continue
		}
		data[key] = string(f.Content)
		if slices.ContainsFunc(f.documents, isEncrypted) {
			o.Object["sops"] = true
		}
		in.generatedFrom[generatedKey{o, key}] = f
	}
	o.Object["stringData"] = data
	return o
}

// A generatedKey is a key of a ConfigMap or Secret that Kustomize makes.
type generatedKey struct {
	object *manifest.Object
	key    string
}

// releases returns those of Coder's charts among the helmCharts.
func (k *kustomization) releases(in *input) ([]Release, error) {
	var releases []Release
	for i, chart := range k.HelmCharts {
		if !isCoderChart(chart.Name) {
			continue
		}
		field := check.Item("helmCharts", i)
		release := Release{
			Chart:     chart.Name,
			Version:   coderVersion(chart.Version),
			Namespace: cmp.Or(chart.Namespace, in.kustomizedNamespace(k.file.folder(), k.Namespace)),
			origin:    k.file.Path + " " + field,
			beside:    in.objectsNear(k.file),
		}
		above, err := in.layersAbove(k.file.folder())
		if err != nil {
			return nil, err
		}
		for _, layer := range append([]*kustomization{k}, above...) {
			release.edits = append(release.edits, layer.edits(in, &release.notes))
		}
		values, err := k.values(in, chart, field, &release.notes)
		if err != nil {
			return nil, err
		}
		release.Values = values
		releases = append(releases, release)
	}
	return releases, nil
}

// values merges as Kustomize does: valuesFile and valuesInline as valuesMerge says, and then each additional file.
func (k *kustomization) values(in *input, chart kustomizeChart, field string, notes *Notes) (tree, error) {
	var layers []tree
	for _, name := range append([]string{chart.ValuesFile}, chart.AdditionalValuesFiles...) {
		f := in.fileAt(k.locate(name))
		if f == nil {
			if name != "" {
				notes.add(field, msgFileMissing, name)
			}
			layers = append(layers, nil)
			continue
		}
		values, err := f.values()
		if err != nil {
			return nil, err
		}
		layers = append(layers, values)
	}

	switch {
	case chart.ValuesMerge == "merge":
		layers[0] = merge(chart.ValuesInline, layers[0])
	case chart.ValuesMerge == "replace" && len(chart.ValuesInline) > 0:
		layers[0] = chart.ValuesInline
	default:
		layers[0] = merge(layers[0], chart.ValuesInline)
	}
	return merge(layers...), nil
}

// edits returns the kustomization's patches and images, with the text of each patch that lies in a file.
func (k *kustomization) edits(in *input, notes *Notes) kustomizeEdits {
	edits := kustomizeEdits{Images: k.Images, origin: k.file.Path + " "}
	for _, p := range k.allPatches() {
		// An entry of patchesStrategicMerge is either a patch or the path of one.
		if p.Path == "" && !strings.ContainsAny(p.Patch, "\n{") {
			p.Path = p.Patch
		}
		if p.Path != "" {
			f := in.fileAt(k.locate(p.Path))
			if f == nil {
				notes.add(k.file.Path, msgFileMissing, p.Path)
				continue
			}
			p.Patch = string(f.Content)
		}
		edits.Patches = append(edits.Patches, p)
	}
	return edits
}

// kustomizationsListing returns those that have a file or a folder among their resources.
func (in *input) kustomizationsListing(location string) []*kustomization {
	return slices.DeleteFunc(slices.Clone(in.kustomizations), func(k *kustomization) bool {
		isIt := func(resource string) bool { return k.locate(resource) == location }
		return !slices.ContainsFunc(slices.Concat(k.Resources, k.Bases), isIt)
	})
}

// kustomizationsAbove returns all that build a file or a folder, from the innermost outwards.
func (in *input) kustomizationsAbove(location string) []*kustomization {
	above := in.kustomizationsListing(location)
	for i := 0; i < len(above); i++ {
		for _, k := range in.kustomizationsListing(above[i].file.folder()) {
			if !slices.Contains(above, k) {
				above = append(above, k)
			}
		}
	}
	return above
}

// layersAbove is kustomizationsAbove for those whose patches are to be applied. It refuses overlays that stand side by
// side, such as dev and prod, since each gives another result.
func (in *input) layersAbove(location string) ([]*kustomization, error) {
	above := in.kustomizationsAbove(location)
	for i := 1; i < len(above); i++ {
		isNextLayer := slices.Contains(in.kustomizationsListing(above[i-1].file.folder()), above[i])
		if !isNextLayer {
			return nil, fmt.Errorf(msgOverlays, above[i-1].file.Path, above[i].file.Path)
		}
	}
	return above, nil
}

// changesRelease matches the fields of a HelmRelease or an Application that the import reads.
var changesRelease = regexp.MustCompile(`values|parameters|version|targetRevision|targetNamespace|postRenderers`)

// refusePatched refuses a HelmRelease or an Application that a kustomization changes, since its file is only a base.
func (in *input) refusePatched(o *manifest.Object) error {
	for _, k := range in.kustomizationsAbove(in.fileOf[o].location) {
		for _, p := range k.edits(in, &Notes{}).Patches {
			if p.selects(o.GetKind(), o.GetName()) && changesRelease.MatchString(p.Patch) {
				return fmt.Errorf(msgPatchedRelease, k.file.Path, manifest.Name(o), path.Dir(k.file.Path))
			}
		}
	}
	return nil
}
