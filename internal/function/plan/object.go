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

// Keys are the names that composed resources have in the pipeline, which Crossplane calls composition resource names.
type Keys []string

// With returns the keys that start with any of some prefixes.
func (k Keys) With(prefixes ...string) Keys {
	return slices.DeleteFunc(slices.Clone(k), func(key string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
}

// A Desired object is one that should exist. Crossplane deletes a composed resource that is no longer desired.
type Desired struct {
	// Key must never change, and must hold the object's name if a user can change that: Crossplane renames nothing.
	Key string
	// Object is nil if the composed resource, should there be one, is to stay as it is.
	Object k8s.Object
	// Annotations are added after the object is hashed, so that remembering something never costs readiness.
	Annotations map[string]string
	// Retain, if set, says whether the object outlives the composite.
	Retain *bool

	// IfObstructed returns what takes the place of Object if the name of any desired object is someone else's.
	IfObstructed func() k8s.Object
	// Obstacle says why this object may not be composed, where only a rule can tell that. It names the cure.
	Obstacle string
	// Withheld leaves the object out. Its name is still checked, so that all obstacles show at once.
	Withheld bool
	// Unawaited counts the object as applied from the start, so that Ready never waits for it.
	Unawaited bool
	// OnlyRelease says that nothing but the release of coderplane has changed since the composite's objects were
	// applied. If any object says so, all that exist count as applied, since they still do what the spec asks.
	OnlyRelease bool
	// Until is the key of another object. A resource that stays as it is does so until that one is ready, and is then
	// deleted. An old token, for one, is needed until the Deployment runs on the new one.
	Until string
}

// Keep leaves composed resources as they are, unless others are desired under their keys.
func Keep(keys ...string) []Desired { return KeepAs(Desired{}, keys...) }

// KeepAs is Keep with the Retain and the Until of a model. Of several that keep the same key, the first counts.
func KeepAs(model Desired, keys ...string) []Desired {
	var kept []Desired
	for _, key := range keys {
		model.Key = key
		kept = append(kept, model)
	}
	return kept
}

// Existing describes the object in the cluster that has the name of a desired one. It is zero if there is none.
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
func (e Existing) Matches(desired Desired) bool { return e.Hash != "" && e.Hash == e.HashOf(desired) }

// HashOf returns the hash that a desired object will be stamped with. Its owners count towards that, so it first sets
// them on the object.
func (e Existing) HashOf(desired Desired) string {
	if desired.Retain != nil {
		desired.Object.SetOwnerReferences(e.Owners(*desired.Retain))
	}
	return Hash(desired.Object)
}

// Owners returns those that the object should have beside the composite. The garbage collector
// spares an object that has an owner left, so the Namespace is made one to retain it.
func (e Existing) Owners(retain bool) []metav1.OwnerReference {
	if e.Namespace == nil {
		return nil
	}
	owner := *e.Namespace
	if retain {
		owner.BlockOwnerDeletion = nil
		return []metav1.OwnerReference{owner}
	}

	// It takes two passes to remove the reference. An earlier claim's field manager may share it, and then leaving it
	// out would not remove it. So the first pass changes it, which makes it ours alone, and the second leaves it out.
	if changed := owner.BlockOwnerDeletion != nil; changed {
		return nil
	}
	owner.BlockOwnerDeletion = new(false)
	return []metav1.OwnerReference{owner}
}

// Hash returns a short digest of v's JSON.
func Hash(v any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(v) // What can't be encoded fails when the response is written.
	return hex.EncodeToString(h.Sum(nil)[:10])
}
