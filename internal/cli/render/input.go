package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/prose"
)

// Flags say how to read manifests, and what surrounds them.
type Flags struct {
	Recursive   bool              `help:"Read the folders within a folder too." short:"R"`
	Composition string            `help:"Compositions to use, in place of those that coderplane installs." placeholder:"PATH" predictor:"file"`
	Required    string            `help:"Other objects in the cluster, such as Secrets and the policy." placeholder:"PATH" predictor:"file"`
	Substitute  map[string]string `help:"Value of a variable in the manifests, as Flux substitutes it. Repeat it for each." placeholder:"NAME=VALUE"`

	// Each is read once, since it may be standard input or a pipe.
	read map[string][]*manifest.Object
}

// An Input is what the user's files say that the cluster holds.
type Input struct {
	Subjects []*Subject
	Others   []*manifest.Object

	paths []string
}

// Read takes our composites and claims from some paths, and their other objects as required resources.
func (f *Flags) Read(env *cli.Env, paths ...string) (*Input, error) {
	in := &Input{}
	for _, path := range paths {
		in.paths = append(in.paths, cli.FileName(path))
		files, err := manifest.Files(path, f.Recursive)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			objects, err := f.readFile(env, file, file != path)
			if err != nil {
				return nil, err
			}
			for _, o := range objects {
				if err := f.add(env, in, cli.FileName(file), o); err != nil {
					return nil, err
				}
			}
		}
	}

	namespace := cmp.Or(env.Namespace, metav1.NamespaceDefault)
	if len(in.Subjects) > 0 {
		namespace = in.Subjects[0].Namespace()
	}
	required, err := f.readStored(env, f.Required, namespace)
	in.Others = append(in.Others, required...)
	return in, err
}

// CheckNotEmpty refuses an input with nothing to render.
func (in *Input) CheckNotEmpty() error {
	if len(in.Subjects) > 0 {
		return nil
	}
	var found []string
	for _, o := range in.Others {
		found = append(found, fmt.Sprintf("kind %s of %s", o.GetKind(), o.GetAPIVersion()))
	}
	slices.Sort(found)
	return fmt.Errorf(msgNoComposite, prose.List(in.paths), cmp.Or(prose.List(slices.Compact(found)), "no object"))
}

func (f *Flags) add(env *cli.Env, in *Input, file string, o *manifest.Object) error {
	namespace := cmp.Or(env.Namespace, metav1.NamespaceDefault)
	if err := f.substitute(o); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if !admission.Ours(o) {
		// It may be encrypted, or a patch.
		if err := admission.Store(o, namespace); err != nil {
			env.Warn(msgPassedOver, file, err)
			return nil
		}
		in.Others = append(in.Others, o)
		return nil
	}

	s := &Subject{Object: o, File: file}
	var err error
	if s.Definition, err = admission.Define(o.GetKind()); err != nil {
		return s.Refused(err)
	}
	// Metadata of the wrong type is left for admission to name.
	if meta := manifest.Child(o.Object, "metadata"); meta != nil && meta["namespace"] == nil && s.Namespaced() {
		o.SetNamespace(namespace)
	}
	if slices.ContainsFunc(in.Subjects, func(other *Subject) bool { return manifest.Same(other.Object, o) }) {
		return s.Refused(errors.New(msgDuplicate))
	}
	if o.Object["status"] != nil {
		s.saved = o.DeepCopy()
	}
	delete(o.Object, "status")
	in.Subjects = append(in.Subjects, s)
	return nil
}

// readFile passes over a file in a folder that is neither a manifest nor meant as one of ours, such as Helm values.
func (f *Flags) readFile(env *cli.Env, file string, inFolder bool) ([]*manifest.Object, error) {
	content, err := env.ReadFile(file)
	if err != nil {
		return nil, err
	}
	objects, err := manifest.Parse(content)
	if err != nil && inFolder && !bytes.Contains(content, []byte(platform.APIVersion)) {
		env.Warn(msgPassedOver, file, err)
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", cli.FileName(file), err)
	}
	return objects, nil
}

// readAll returns a copy of the objects at the path of a flag, and none if that isn't set.
func (f *Flags) readAll(env *cli.Env, path string) ([]*manifest.Object, error) {
	if _, done := f.read[path]; !done && path != "" {
		files, err := manifest.Files(path, f.Recursive)
		if err != nil {
			return nil, err
		}
		if f.read == nil {
			f.read = map[string][]*manifest.Object{}
		}
		for _, file := range files {
			objects, err := f.readFile(env, file, false)
			if err != nil {
				return nil, err
			}
			f.read[path] = append(f.read[path], objects...)
		}
	}
	var all []*manifest.Object
	for _, o := range f.read[path] {
		all = append(all, o.DeepCopy())
	}
	return all, nil
}

func (f *Flags) readStored(env *cli.Env, path, namespace string) ([]*manifest.Object, error) {
	objects, err := f.readAll(env, path)
	for _, o := range objects {
		home := namespace
		if admission.Ours(o) && strings.HasPrefix(o.GetKind(), "X") {
			home = ""
		}
		if err := admission.Store(o, home); err != nil {
			return nil, fmt.Errorf("%s: %w", cli.FileName(path), err)
		}
	}
	return objects, err
}
