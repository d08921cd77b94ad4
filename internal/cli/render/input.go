package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/prose"
)

const (
	msgDuplicate   = "metadata.name: it is in the input twice: remove or rename one, or render a kustomize build"
	msgNoComposite = "%s holds no composite or claim of coder.com, such as a CoderControlPlane: found %s"
)

// An Input is what the user's files say that the cluster holds.
type Input struct {
	// Subjects are our composites and claims, in the order of the files.
	Subjects []*Subject
	// Others are all other objects. The function may require them, and they are never printed.
	Others []*manifest.Object

	// paths are what was read, as messages name it.
	paths []string
	// declarations are the objects in those paths that may declare templates.
	declarations []declaration
}

// Read returns the input that some files or folders hold, together with the objects of --required.
func (f *Flags) Read(env *cli.Env, paths ...string) (*Input, error) {
	input := &Input{}
	for _, path := range paths {
		input.paths = append(input.paths, cli.FileName(path))
		files, err := manifest.Files(path, f.Recursive)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			inFolder := file != path
			objects, err := readFile(env, file, inFolder)
			if err != nil {
				return nil, err
			}
			if err := f.addObjects(env, input, cli.FileName(file), objects); err != nil {
				return nil, err
			}
		}
	}

	// A required object that names no namespace is meant to be found, so it goes where the first subject is.
	namespace := defaultNamespace(env)
	if len(input.Subjects) > 0 {
		namespace = input.Subjects[0].Namespace()
	}
	required, err := f.readStored(env, f.Required, namespace)
	if err != nil {
		return nil, err
	}
	input.Others = append(input.Others, required...)
	return input, nil
}

func defaultNamespace(env *cli.Env) string { return cmp.Or(env.Namespace, metav1.NamespaceDefault) }

// addObjects sorts the objects of one file into the input.
func (f *Flags) addObjects(env *cli.Env, input *Input, file string, objects []*manifest.Object) error {
	for _, object := range objects {
		if err := substitute(object, f.Substitute); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if admission.Ours(object) {
			if err := input.addSubject(object, file, defaultNamespace(env)); err != nil {
				return err
			}
			input.declarations = append(input.declarations, declaration{Object: object, file: file})
			continue
		}

		// Someone else's object may be encrypted, or only a patch, so it is no error if a cluster would refuse it.
		if err := admission.Store(object, defaultNamespace(env)); err != nil {
			env.Warn(msgPassedOver, file, err)
			continue
		}
		input.Others = append(input.Others, object)
		if object.GroupVersionKind() == provider.GroupVersion.WithKind(provider.KindTemplate) {
			input.declarations = append(input.declarations, declaration{Object: object, file: file})
		}
	}
	return nil
}

func (in *Input) addSubject(object *manifest.Object, file, namespace string) error {
	subject := &Subject{Object: object, File: file}
	definition, err := admission.Define(object.GetKind())
	if err != nil {
		return subject.Refused(err)
	}
	subject.Definition = definition

	if subject.Namespaced() && lacksNamespace(object) {
		object.SetNamespace(namespace)
	}
	if slices.ContainsFunc(in.Subjects, func(other *Subject) bool { return manifest.Same(other.Object, object) }) {
		return subject.Refused(errors.New(msgDuplicate))
	}

	if object.Object["status"] != nil {
		subject.withStatus = object.DeepCopy()
	}
	delete(object.Object, "status")
	in.Subjects = append(in.Subjects, subject)
	return nil
}

// lacksNamespace is false for metadata of the wrong type, which must stay as it is for admission to report.
func lacksNamespace(object *manifest.Object) bool {
	metadata := manifest.Child(object.Object, "metadata")
	return metadata != nil && metadata["namespace"] == nil
}

// CheckNotEmpty refuses an input with nothing to render, and says what it holds instead.
func (in *Input) CheckNotEmpty() error {
	if len(in.Subjects) > 0 {
		return nil
	}
	var kinds []string
	for _, object := range in.Others {
		kinds = append(kinds, fmt.Sprintf("kind %s of %s", object.GetKind(), object.GetAPIVersion()))
	}
	slices.Sort(kinds)
	found := cmp.Or(prose.List(slices.Compact(kinds)), "no object")
	return fmt.Errorf(msgNoComposite, prose.List(in.paths), found)
}
