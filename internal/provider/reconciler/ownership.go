package reconciler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// Ownership: a resource changes or deletes only the object in Coder that is its own. Coder has no field for an owner,
// and a name proves nothing, since a person may have made an object of that name. So the resource keeps the evidence
// in its annotations, and an object is ours in four cases:
//
//  1. Its ID is recorded. Observe calls Record once it has found the object. To import an object, a user writes its
//     ID into the same annotation, the external name.
//  2. We were creating an object of its name. Create calls CreateNamed, which stores the name before it asks Coder.
//     That covers a crash or a lost reply between the creation and Record.
//  3. The kind has a proof of its own, such as a secret in our Secret that this very object issued.
//  4. It has the wanted name, and its ID is in the resource's deed. That covers a restore: see deed.go.
//
// A kind's Observe describes each candidate as an Identity, and lets Find pick.

// An Identity is what a kind can tell about an object in Coder. A kind leaves out the fields that don't apply to it.
type Identity struct {
	// ID is the object's ID, in the form that the kind gives to Record.
	ID string
	// Name is the object's name, in the form that the kind gives to CreateNamed.
	Name string
	// Proven is true if the kind has its own proof that the object is ours.
	Proven bool
	// Wanted is true if the object has the name that the spec asks for. That doesn't make it ours.
	Wanted bool
	// CreatedAt lets a revocation tell our object from one of the same name that was made after the resource went.
	// Without it, a revocation takes no object for ours by its name alone.
	CreatedAt time.Time
}

// Owns reports whether an object is ours. It is the one rule of ownership.
func (s *Scope) Owns(object Identity) bool {
	if object.Proven || s.recorded(object) || s.restored(object) {
		return true
	}
	return s.WasCreating(object.Name) && !s.mayBeNewer(object)
}

// restored reports whether the deed shows an object to be ours. It doesn't if the user may have let go of that object,
// by asking for another name or by writing another ID into the external name.
func (s *Scope) restored(object Identity) bool {
	importsAnother := s.ExternalName() != "" && !s.Held(s.ExternalName())
	return object.Wanted && s.Held(object.ID) && !importsAnother
}

// mayBeNewer reports whether the resource has gone, and the object may have been made since.
func (s *Scope) mayBeNewer(object Identity) bool {
	if !s.Departed() {
		return false
	}
	return object.CreatedAt.IsZero() || object.CreatedAt.After(s.departedAt)
}

func (s *Scope) recorded(object Identity) bool {
	ids := strings.Fields(s.Resource.GetAnnotations()[s.recordKey()])
	return slices.Contains(ids, object.ID)
}

func (s *Scope) recordKey() string { return cmp.Or(s.r.kind.RecordKey, meta.AnnotationKeyExternalName) }

// ExternalName returns the ID that the user or Record has put in the external name, or "".
func (s *Scope) ExternalName() string { return meta.GetExternalName(s.Resource) }

// Find picks the resource's object from those in Coder. It prefers the one whose ID is recorded, then any other that is
// ours, and then, if adopt is set, the one with the wanted name. It returns nil if there is none.
//
// Taken is true if the wanted name belongs to another object than the one returned. The kind can then neither create
// its object nor rename it, and returns a Problem with ReasonNameTaken.
func Find[T any](s *Scope, all []T, adopt bool, identify func(T) Identity) (found *T, taken bool) {
	found = first(all, func(object T) bool { return s.recorded(identify(object)) })
	if found == nil {
		found = first(all, func(object T) bool { return s.Owns(identify(object)) })
	}
	// A deletion needs no name, and must not adopt an object only to delete it.
	if s.Deleting() {
		return found, false
	}

	wanted := first(all, func(object T) bool { return identify(object).Wanted })
	if found == nil && adopt {
		found = wanted
	}
	return found, wanted != nil && wanted != found
}

// FindToObserve is Find for a resource that only observes, and so may show anyone's object. It goes by the external
// name if the resource has one, and otherwise by the wanted name. It returns nil if no object matches.
func FindToObserve[T any](s *Scope, all []T, identify func(T) Identity) *T {
	if s.ExternalName() == "" {
		return first(all, func(object T) bool { return identify(object).Wanted })
	}
	return first(all, func(object T) bool { return identify(object).ID == s.ExternalName() })
}

// first returns a pointer to the first element that matches, or nil.
func first[T any](all []T, matches func(T) bool) *T {
	i := slices.IndexFunc(all, matches)
	if i < 0 {
		return nil
	}
	return &all[i]
}

// Record stores the ID of our object, or several IDs with spaces between them. If created is true, it also forgets the
// name that CreateNamed stored.
func (s *Scope) Record(ctx context.Context, id string, created bool) error {
	for _, each := range strings.Fields(id) {
		s.Hold(each)
	}
	changes := map[string]string{s.recordKey(): id}
	if created {
		changes[v1alpha1.AnnotationCreating] = ""
	}
	return s.Annotate(ctx, changes)
}

// CreateNamed stores a name and then runs create, so that the object is ours even after a crash or a lost reply.
func (s *Scope) CreateNamed(ctx context.Context, name string, create func() error) error {
	isRetry := s.WasCreating(name)
	if err := s.Annotate(ctx, map[string]string{v1alpha1.AnnotationCreating: name}); err != nil {
		return err
	}

	err := create()
	// Unless Coder has refused the request, the object exists or may exist.
	if coder.Is(err, coder.None) {
		return err
	}
	// The conflict may be with our own earlier request, if that arrived late.
	if isRetry && coder.Is(err, coder.Conflict) {
		return err
	}
	// Coder made nothing, so whatever takes the name from now on is someone else's.
	return errors.Join(err, s.Annotate(ctx, map[string]string{v1alpha1.AnnotationCreating: ""}))
}

// WasCreating reports whether an earlier reconcile may have created the object of that name, and has not recorded that
// it is done.
func (s *Scope) WasCreating(name string) bool {
	return name != "" && strings.EqualFold(s.Resource.GetAnnotations()[v1alpha1.AnnotationCreating], name)
}
