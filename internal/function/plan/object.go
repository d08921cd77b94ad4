package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/k8s"
)

// KeyPrefix starts each of our keys, to keep them apart from those of other pipeline steps.
const KeyPrefix = "coder-"

// Keys are those of composed resources.
type Keys []string

// With returns the keys that start with any of some prefixes.
func (k Keys) With(prefixes ...string) Keys {
	return slices.DeleteFunc(slices.Clone(k), func(key string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
}

// A Desired object is one that should exist. Crossplane deletes a composed resource that no longer is.
type Desired struct {
	// Key must never change, and must hold the object's name if a user can change that: Crossplane renames nothing.
	Key string
	// Object is nil if the composed resource, should there be one, is to stay as it is.
	Object k8s.Object
	// Annotations are added after the object is hashed, so that remembering something never costs readiness.
	Annotations map[string]string
	// Retain, if set, says whether the object outlives the composite.
	Retain *bool

	// IfObstructed returns what takes the place of Object if the name of any object is someone else's.
	IfObstructed func() k8s.Object
	// Obstacle is one to this object that only a rule can see. It names the cure.
	Obstacle string
	// Withheld leaves the object out. Its name is still checked, so that all obstacles show at once.
	Withheld bool
	// Unawaited counts the object as applied from the start, so that Ready never waits for it.
	Unawaited bool
	// OnlyRelease says that nothing but coderplane has changed since the composite's objects were applied. They all
	// count as applied, since they do what the spec says.
	OnlyRelease bool
	// Until is the key of an object whose readiness lets a resource go that stays as it is.
	Until string
}

// Keep leaves composed resources as they are, unless others are desired in their place.
func Keep(keys ...string) []Desired { return KeepAs(Desired{}, keys...) }

// KeepAs is Keep with the Retain and the Until of a model. The first mention of a key counts.
func KeepAs(model Desired, keys ...string) (kept []Desired) {
	for _, key := range keys {
		model.Key = key
		kept = append(kept, model)
	}
	return kept
}

// Existing is what must be known of the object that has a name, to compare it with a desired one.
type Existing struct {
	// Obstacle says why the object isn't ours, and what to do.
	Obstacle string
	// Hash is that of the desired object that was last applied to it.
	Hash string
	// Namespace is the owner reference that retains it.
	Namespace *metav1.OwnerReference
}

// Taken reports whether the name is someone else's.
func (e Existing) Taken() bool { return e.Obstacle != "" }

// Matches reports whether the cluster holds this very object.
func (e Existing) Matches(d Desired) bool { return e.Hash != "" && e.Hash == e.HashOf(d) }

// HashOf gives a desired object its owners, and returns its hash.
func (e Existing) HashOf(d Desired) string {
	if d.Retain != nil {
		d.Object.SetOwnerReferences(e.Owners(*d.Retain))
	}
	return Hash(d.Object)
}

// Owners returns those that the object should have beside the composite. The garbage collector
// spares an object that has an owner left, so the Namespace is made one.
func (e Existing) Owners(retain bool) []metav1.OwnerReference {
	if e.Namespace == nil || !retain && e.Namespace.BlockOwnerDeletion != nil {
		return nil
	}
	owner := *e.Namespace
	owner.BlockOwnerDeletion = nil
	if !retain {
		// An earlier claim's field manager may share the reference, and then leaving it out would
		// not remove it. Changing it makes it ours alone, and the next pass leaves it out.
		owner.BlockOwnerDeletion = new(false)
	}
	return []metav1.OwnerReference{owner}
}

// Hash returns a short digest of v's JSON.
func Hash(v any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(v) // What can't be encoded fails when the response is written.
	return hex.EncodeToString(h.Sum(nil)[:10])
}
