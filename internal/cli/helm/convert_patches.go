package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/coderpod"
)

// kustomizeEdits are what a post-renderer or a kustomization changes in the objects of a release.
type kustomizeEdits struct {
	Patches []patch         `json:"patches"`
	Images  []imageOverride `json:"images"`
	// These two are older forms of Patches. Each entry is either a text or the patch itself.
	PatchesStrategicMerge []any `json:"patchesStrategicMerge"`
	PatchesJSON6902       []struct {
		Target patchTarget `json:"target"`
		Path   string      `json:"path"`
		Patch  any         `json:"patch"`
	} `json:"patchesJson6902"`

	// origin starts the path of a note.
	origin string
}

// A patch is a JSON patch or a strategic merge patch, in YAML. Only the latter can do without a target.
type patch struct {
	Target patchTarget `json:"target"`
	Path   string      `json:"path"`
	Patch  string      `json:"patch"`
}

type patchTarget struct {
	Kind               string `json:"kind"`
	Name               string `json:"name"`
	LabelSelector      string `json:"labelSelector"`
	AnnotationSelector string `json:"annotationSelector"`
}

type imageOverride struct {
	Name    string `json:"name"`
	NewName string `json:"newName"`
	NewTag  string `json:"newTag"`
	Digest  string `json:"digest"`
}

// allPatches returns the patches of all three forms.
func (e kustomizeEdits) allPatches() []patch {
	textOf := func(value any) string {
		if text, ok := value.(string); ok || value == nil {
			return text
		}
		text, _ := json.Marshal(value) // It came from JSON.
		return string(text)
	}
	patches := slices.Clone(e.Patches)
	for _, entry := range e.PatchesStrategicMerge {
		patches = append(patches, patch{Patch: textOf(entry)})
	}
	for _, entry := range e.PatchesJSON6902 {
		patches = append(patches, patch{Target: entry.Target, Path: entry.Path, Patch: textOf(entry.Patch)})
	}
	return patches
}

// target returns the patch's own, or else the object that a strategic merge patch names.
func (p patch) target() patchTarget {
	if p.Target != (patchTarget{}) {
		return p.Target
	}
	var named manifest.Object
	_ = yaml.Unmarshal([]byte(p.Patch), &named.Object) // A JSON patch names nothing.
	return patchTarget{Kind: named.GetKind(), Name: regexp.QuoteMeta(named.GetName())}
}

// selects reports whether the patch is for an object, as far as its kind and its name tell. Kustomize takes both for
// regular expressions.
func (p patch) selects(kind, name string) bool {
	matches := func(pattern, text string) bool {
		matched, _ := regexp.MatchString("^(?:"+cmp.Or(pattern, ".*")+")$", text) // A bad pattern matches nothing.
		return matched
	}
	target := p.target()
	return target != (patchTarget{}) && matches(target.Kind, kind) && matches(target.Name, name)
}

// applyEdits carries what a post-renderer does to the Deployment and the Service, and notes the rest.
func (c *converter) applyEdits(edits kustomizeEdits) {
	for i, p := range edits.allPatches() {
		origin := check.Item(edits.origin+"patches", i)
		if err := c.applyPatch(origin, p); err != nil {
			c.notes.add(origin, msgPatchLeft, err)
		}
	}
	for _, override := range edits.Images {
		c.overrideImage(override)
	}
}

// applyPatch returns an error that says why a patch isn't carried.
func (c *converter) applyPatch(origin string, p patch) error {
	hasService := c.chart == ChartServer && (c.Coder.Service.Enable || c.ownService != nil)
	forService := hasService && p.selects("Service", c.name)
	forDeployment := p.selects("Deployment", c.deploymentName())
	if !forService && !forDeployment {
		return errors.New(whyOtherObject)
	}
	// We don't know all labels of the chart's objects. A release has one object of each kind, so a kind is enough.
	if target := p.target(); target.Kind == "" && target.LabelSelector+target.AnnotationSelector != "" {
		return errors.New(whySelector)
	}

	if forService {
		service, err := patched(cmp.Or(c.ownService, c.chartService()), p.Patch)
		if err != nil {
			return err
		}
		c.ownService = service
	}
	if !forDeployment {
		return nil
	}
	deployment, err := patched(c.deployment(), p.Patch)
	if err != nil {
		return err
	}
	// A strategic merge puts a new container first.
	containers := deployment.Spec.Template.Spec.Containers
	for i := range containers {
		if containers[i].Name == coderpod.ContainerName {
			containers[0], containers[i] = containers[i], containers[0]
			c.takeDeployment(origin, deployment)
			return nil
		}
	}
	return errors.New(whyPatchFails)
}

// patched returns a copy of an object with a patch applied.
func patched[T any](object *T, text string) (*T, error) {
	before, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	body, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, errors.New(whyPatchFails)
	}

	var after []byte
	if strings.HasPrefix(string(body), "[") {
		after, err = applyOperations(before, body)
	} else {
		after, err = strategicpatch.StrategicMergePatch(before, body, object)
	}
	if errors.Is(err, errByIndex) {
		return nil, err
	}
	// The libraries' errors may quote a value, which may be a secret.
	var fields tree
	if err != nil || json.Unmarshal(after, &fields) != nil || len(fields) == 0 {
		return nil, errors.New(whyPatchFails)
	}
	result := new(T)
	unknown, err := unmarshal(fields, result)
	if err != nil || len(unknown) > 0 {
		return nil, errors.New(whyPatchFails)
	}
	return result, nil
}

var (
	// chartListItem matches a pointer into a list to which the chart adds entries of its own, so that an index is another
	// here.
	chartListItem = regexp.MustCompile(
		`^(/spec/template/spec/(?:volumes|containers/0/(?:env|volumeMounts|ports)))/\d+(.*)`)
	errByIndex = errors.New(whyByIndex)
	listItem   = regexp.MustCompile(`/\d+$`)
)

// applyOperations applies a JSON patch. Our object may lack a map or a list that the chart's has, so those are made.
func applyOperations(document, body []byte) ([]byte, error) {
	var operations []tree
	if err := json.Unmarshal(body, &operations); err != nil {
		return nil, err
	}
	for _, operation := range operations {
		pointer, _ := operation["path"].(string)
		if match := chartListItem.FindStringSubmatch(pointer); match != nil {
			if operation["op"] != "add" || match[2] != "" {
				return nil, errByIndex
			}
			operation["path"] = match[1] + "/-"
		}
		if operation["op"] == "replace" && !listItem.MatchString(pointer) {
			operation["op"] = "add"
		}
	}

	body, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	decoded, err := jsonpatch.DecodePatch(body)
	if err != nil {
		return nil, err
	}
	options := jsonpatch.NewApplyOptions()
	options.EnsurePathExistsOnAdd = true
	options.AccumulatedCopySizeLimit = 1 << 20
	return decoded.ApplyWithOptions(document, options)
}

// overrideImage changes each image of that name, as Kustomize does.
func (c *converter) overrideImage(override imageOverride) {
	c.takeImage(override.apply(cmp.Or(c.knownImage(), c.Coder.Image.Repo)))
	for i, container := range c.Coder.InitContainers {
		c.Coder.InitContainers[i].Image = override.apply(container.Image)
	}
}

func (o imageOverride) apply(image string) string {
	version, found := strings.CutPrefix(image, o.Name)
	isThatImage := found && (version == "" || version[0] == ':' || version[0] == '@')
	if !isThatImage {
		return image
	}
	if o.NewTag != "" || o.Digest != "" {
		version = ""
	}
	if o.NewTag != "" {
		version += ":" + o.NewTag
	}
	if o.Digest != "" {
		version += "@" + o.Digest
	}
	return cmp.Or(o.NewName, o.Name) + version
}
