package render

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const msgPassedOver = "%s: passed over: %v"

// Flags say how to read manifests, and what else the cluster holds.
type Flags struct {
	Recursive   bool              `help:"Read the folders within a folder too." short:"R"`
	Composition string            `help:"Compositions to use, in place of those that coderplane installs." placeholder:"PATH" predictor:"file"`
	Required    string            `help:"Other objects in the cluster, such as Secrets and the policy." placeholder:"PATH" predictor:"file"`
	Substitute  map[string]string `help:"Value of a variable in the manifests, as Flux substitutes it. Repeat it for each." placeholder:"NAME=VALUE"`

	// cache has the objects at the path of each flag. A diff needs them for both of its sides, but standard input and
	// pipes can be read only once.
	cache map[string][]*manifest.Object
}

// readStored returns the objects at the path of a flag as an API server would have stored them. Those that name no
// namespace get the given one.
func (f *Flags) readStored(env *cli.Env, path, namespace string) ([]*manifest.Object, error) {
	objects, err := f.readFlag(env, path)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		fallback := namespace
		if isClusterComposite(object) {
			fallback = ""
		}
		if err := admission.Store(object, fallback); err != nil {
			return nil, fmt.Errorf("%s: %w", cli.FileName(path), err)
		}
	}
	return objects, nil
}

// isClusterComposite reports whether an object is the composite of one of our claims, such as an XCoderControlPlane.
func isClusterComposite(object *manifest.Object) bool {
	return admission.Ours(object) && strings.HasPrefix(object.GetKind(), "X")
}

// readFlag returns copies of the objects at the path of a flag, and none if the flag isn't set.
func (f *Flags) readFlag(env *cli.Env, path string) ([]*manifest.Object, error) {
	if path == "" {
		return nil, nil
	}
	if f.cache == nil {
		f.cache = map[string][]*manifest.Object{}
	}
	if _, cached := f.cache[path]; !cached {
		objects, err := f.readPath(env, path)
		if err != nil {
			return nil, err
		}
		f.cache[path] = objects
	}

	var copies []*manifest.Object
	for _, object := range f.cache[path] {
		copies = append(copies, object.DeepCopy())
	}
	return copies, nil
}

// readPath returns the objects in a file, or in all the files of a folder.
func (f *Flags) readPath(env *cli.Env, path string) ([]*manifest.Object, error) {
	files, err := manifest.Files(path, f.Recursive)
	if err != nil {
		return nil, err
	}
	var all []*manifest.Object
	var budget manifest.Budget
	for _, file := range files {
		objects, err := readFile(env, &budget, file, false)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// readFile returns the objects in a file. A GitOps folder also holds YAML that is no manifest, such as Helm values. So
// with mayPassOver, a file that doesn't parse is only a warning, unless it mentions our API or is past a limit.
func readFile(env *cli.Env, budget *manifest.Budget, file string, mayPassOver bool) ([]*manifest.Object, error) {
	content, err := env.ReadFile(file)
	if err != nil {
		return nil, err
	}
	objects, err := budget.Parse(content)
	if err == nil {
		return objects, nil
	}

	meantAsOurs := bytes.Contains(content, []byte(platform.APIVersion))
	if mayPassOver && !meantAsOurs && !errors.Is(err, manifest.ErrPastLimit) {
		env.Warn(msgPassedOver, file, err)
		return nil, nil
	}
	return nil, fmt.Errorf("cannot read %s: %w", cli.FileName(file), err)
}
