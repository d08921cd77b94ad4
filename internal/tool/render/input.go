package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/tool/admission"
	"github.com/coderplane/coderplane/internal/tool/manifest"
)

// namespaceUID stands in for that of a Namespace that the input doesn't hold.
const namespaceUID = "00000000-0000-0000-0000-000000000000"

// A subject is a composite or a claim to render.
type subject struct {
	*manifest.Object
	*admission.Definition
}

// namespace returns where the subject's objects go.
func (s subject) namespace() string {
	return cmp.Or(s.GetNamespace(), manifest.String(s.Object, "spec", "claimRef", "namespace"), metav1.NamespaceDefault)
}

// is reports whether o is the subject's composite.
func (s subject) is(o *manifest.Object) bool {
	name := o.GetName()
	if s.IsClaim() {
		name = o.GetLabels()[xcrd.LabelKeyClaimName]
	}
	return o.GetKind() == s.XRD.Spec.Names.Kind && name == s.GetName()
}

// composed reports whether the subject composed o. The export of a namespace holds others' objects too.
func (s subject) composed(o *manifest.Object) bool {
	if o.GetAnnotations()[xcrd.AnnotationKeyCompositionResourceName] == "" {
		return false
	}
	ref := metav1.GetControllerOf(o)
	if ref == nil {
		return true
	}
	owner := manifest.New(ref.APIVersion, ref.Kind, "", ref.Name)
	owner.SetLabels(o.GetLabels()) // Crossplane copies the claim's name from the composite.
	return s.is(owner)
}

// An input is what the user's files say that the cluster holds.
type input struct {
	subjects []subject

	// previous is the composite as an earlier pass left it, if OBSERVED holds it.
	previous *manifest.Object
	observed []*manifest.Object
	required []*manifest.Object
}

func readInput(ctx context.Context, o options) (*input, error) {
	in := &input{}
	if err := in.readSubjects(ctx, o.xr); err != nil {
		return nil, err
	}
	if o.observed != "" && len(in.subjects) > 1 {
		return nil, fmt.Errorf(msgObservedForOne, o.xr, len(in.subjects))
	}

	namespace := in.subjects[0].namespace()
	required, err := readStored(o.required, namespace)
	if err != nil {
		return nil, err
	}
	in.required = append(in.required, required...)

	observed, err := readStored(o.observed, namespace)
	if err != nil {
		return nil, err
	}
	for _, obj := range observed {
		switch {
		case in.subjects[0].is(obj):
			in.previous = obj
		case in.subjects[0].composed(obj):
			in.observed = append(in.observed, obj)
		default:
			in.required = append(in.required, obj)
		}
	}

	for _, s := range in.subjects {
		if len(observed) == 0 {
			delete(s.Object.Object, "status") // As on creation: it tells of objects that this render lacks.
		}
		standIn := manifest.New("v1", "Namespace", "", s.namespace())
		ns := manifest.Find(in.required, standIn)
		if ns == nil {
			ns, in.required = standIn, append(in.required, standIn)
		}
		ns.SetUID(cmp.Or(ns.GetUID(), namespaceUID))
	}
	return in, nil
}

// readSubjects takes our composites and claims from a file, and its other objects as required resources.
func (in *input) readSubjects(ctx context.Context, path string) error {
	objects, err := manifest.Read(path)
	if err != nil {
		return err
	}
	var others []string
	for _, o := range objects {
		if !admission.Ours(o) {
			if err := admission.Store(o, metav1.NamespaceDefault); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			in.required = append(in.required, o)
			others = append(others, fmt.Sprintf("kind %s of %s", o.GetKind(), o.GetAPIVersion()))
			continue
		}

		def, err := admission.Define(o.GetKind())
		if err == nil {
			err = def.Admit(ctx, o)
		}
		if err == nil && slices.ContainsFunc(in.subjects, func(s subject) bool { return manifest.Same(s.Object, o) }) {
			err = errors.New(msgDuplicate)
		}
		if err != nil {
			return refused(path, o, err)
		}
		in.subjects = append(in.subjects, subject{o, def})
	}
	if len(in.subjects) == 0 {
		return fmt.Errorf(msgNoComposite, path, cmp.Or(strings.Join(others, ", "), "no object"))
	}
	return nil
}

func readStored(path, namespace string) ([]*manifest.Object, error) {
	if path == "" {
		return nil, nil
	}
	objects, err := manifest.Read(path)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		home := namespace
		if admission.Ours(o) && strings.HasPrefix(o.GetKind(), "X") {
			home = ""
		}
		if err := admission.Store(o, home); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return objects, nil
}

func refused(path string, o *manifest.Object, err error) error {
	return fmt.Errorf("%s: cannot render %s:\n  %s", path, manifest.Name(o), strings.ReplaceAll(err.Error(), "\n", "\n  "))
}
