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

// maxSubjects bounds the memory of a render, which keeps all objects until it prints them. It is twice the fleet that
// one Crossplane holds.
const maxSubjects = 5000

const (
	msgTooMany     = "%s: the input has more than %d composites and claims: pass fewer at a time"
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
	// budget is what they have used of the limits.
	budget manifest.Budget
	// byKey has the subjects that were read.
	byKey map[manifest.Key]*Subject
}

// Read returns the input that some files or folders hold, together with the objects of --required.
func (f *Flags) Read(env *cli.Env, paths ...string) (*Input, error) {
	input := &Input{byKey: map[manifest.Key]*Subject{}}
	for _, path := range paths {
		input.paths = append(input.paths, cli.FileName(path))
		if err := f.addPath(env, input, path); err != nil {
			return nil, err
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

// addPath adds the objects in a file, or in all the files of a folder.
func (f *Flags) addPath(env *cli.Env, input *Input, path string) error {
	files, err := manifest.Files(path, f.Recursive)
	if err != nil {
		return err
	}
	meter := env.StartMeter("Reading files", len(files))
	defer meter.Stop()

	for _, file := range files {
		inFolder := file != path
		objects, err := readFile(env, &input.budget, file, inFolder)
		if err != nil {
			return err
		}
		if err := f.addObjects(env, input, cli.FileName(file), objects); err != nil {
			return err
		}
		meter.Step()
	}
	return nil
}

// addObjects sorts the objects of one file into the input.
func (f *Flags) addObjects(env *cli.Env, input *Input, file string, objects []*manifest.Object) error {
	for _, object := range objects {
		if err := substitute(object, f.Substitute, &input.budget); err != nil {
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
	if len(in.Subjects) == maxSubjects {
		return fmt.Errorf(msgTooMany, file, maxSubjects)
	}
	subject := &Subject{Object: object, File: file}
	definition, err := admission.Define(object.GetKind())
	if err != nil {
		return subject.Refused(err)
	}
	subject.Definition = definition

	if subject.Namespaced() && lacksNamespace(object) {
		object.SetNamespace(namespace)
	}
	subject.key = keyOf(subject)
	if in.SubjectLike(subject) != nil {
		return subject.Refused(errors.New(msgDuplicate))
	}

	if object.Object["status"] != nil {
		subject.withStatus = object.DeepCopy()
	}
	delete(object.Object, "status")
	in.Subjects = append(in.Subjects, subject)
	in.byKey[subject.key] = subject
	return nil
}

// Copy returns an input with subjects of its own, and the same other objects.
func (in *Input) Copy() *Input {
	copied := &Input{Others: in.Others, byKey: map[manifest.Key]*Subject{}}
	for _, original := range in.Subjects {
		subject := *original
		subject.Object = original.DeepCopy()
		copied.Subjects = append(copied.Subjects, &subject)
		copied.byKey[subject.key] = &subject
	}
	return copied
}

// keyOf leaves out the namespace of a cluster-scoped subject, as an API server does.
func keyOf(subject *Subject) manifest.Key {
	key := manifest.KeyOf(subject.Object)
	if !subject.Namespaced() {
		key.Namespace = ""
	}
	return key
}

// SubjectLike returns the subject that was read with the kind and the name of another, or nil.
func (in *Input) SubjectLike(other *Subject) *Subject { return in.byKey[other.key] }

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
