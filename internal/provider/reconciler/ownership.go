package reconciler

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// An Identity is what a kind can tell about an object in Coder. It leaves out what doesn't apply.
type Identity struct {
	ID     string // As given to Record.
	Name   string // As given to CreateNamed.
	Proven bool   // It bears our mark, issued the secret that we hold, or has the ID that our status shows.
	Wanted bool   // It has the name that the spec asks for.

	CreatedAt time.Time // A departed resource knows an object by its name only if this shows that it is old enough.
}

// Owns is the one rule of ownership: an object is ours if it proves that, if we have recorded its ID, or if we were
// creating one of its name.
func (s *Scope) Owns(id Identity) bool {
	return id.Proven || s.recorded(id) || s.WasCreating(id.Name) && !s.mayBeNamesake(id)
}

// mayBeNamesake reports whether an object may have been made after the resource went.
func (s *Scope) mayBeNamesake(id Identity) bool {
	return s.Departed() && (id.CreatedAt.IsZero() || id.CreatedAt.After(s.departedAt))
}

func (s *Scope) recorded(id Identity) bool {
	return slices.Contains(strings.Fields(s.Resource.GetAnnotations()[s.recordKey()]), id.ID)
}

func (s *Scope) recordKey() string { return cmp.Or(s.r.kind.RecordKey, meta.AnnotationKeyExternalName) }

// Find returns the object whose ID is recorded, else the first that is ours, else the wanted one if adopt is set, else
// nil. Taken reports that the wanted object is another. A deletion adopts nothing, and wants no name.
func Find[T any](s *Scope, all []T, adopt bool, identify func(T) Identity) (found *T, taken bool) {
	ours := slices.IndexFunc(all, func(o T) bool { return s.recorded(identify(o)) })
	if ours < 0 {
		ours = slices.IndexFunc(all, func(o T) bool { return s.Owns(identify(o)) })
	}
	wanted := slices.IndexFunc(all, func(o T) bool { return identify(o).Wanted && !s.Deleting() })
	if ours < 0 && adopt {
		ours = wanted
	}
	if ours >= 0 {
		found = &all[ours]
	}
	return found, wanted >= 0 && wanted != ours
}

// Record stores the ID of our object, or several with spaces between. Once created is true, WasCreating is false.
func (s *Scope) Record(ctx context.Context, id string, created bool) error {
	changes := map[string]string{s.recordKey(): id}
	if created {
		changes[v1alpha1.AnnotationCreating] = ""
	}
	return s.Annotate(ctx, changes)
}

// CreateNamed stores a name and then runs create, so that the object is ours even after a crash or a lost reply.
func (s *Scope) CreateNamed(ctx context.Context, name string, create func() error) error {
	again := s.WasCreating(name)
	if err := s.Annotate(ctx, map[string]string{v1alpha1.AnnotationCreating: name}); err != nil {
		return err
	}
	err := create()
	// A conflict may be with our own earlier request, if that arrived late.
	if coder.Is(err, coder.None) || (again && coder.Is(err, coder.Conflict)) {
		return err
	}
	// Coder made nothing, so whatever takes the name from now on is someone else's.
	return errors.Join(err, s.Annotate(ctx, map[string]string{v1alpha1.AnnotationCreating: ""}))
}

// WasCreating reports whether an earlier reconcile may have created the object of that name.
func (s *Scope) WasCreating(name string) bool {
	return name != "" && strings.EqualFold(s.Resource.GetAnnotations()[v1alpha1.AnnotationCreating], name)
}

// Annotate stores annotations on the resource at once. An empty value removes its key.
func (s *Scope) Annotate(ctx context.Context, changes map[string]string) error {
	old := maps.Clone(s.Resource.GetAnnotations())
	meta.AddAnnotations(s.Resource, changes)
	for key, value := range changes {
		if value == "" {
			meta.RemoveAnnotations(s.Resource, key)
		}
	}
	if maps.Equal(old, s.Resource.GetAnnotations()) {
		return nil
	}
	err := s.Kube.Update(ctx, s.Resource)
	if err != nil {
		s.Resource.SetAnnotations(old)
	}
	return Wrap(err, "annotate the resource")
}
