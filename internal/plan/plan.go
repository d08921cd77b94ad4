package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// AnnotationHash holds the hash of an object as it was desired. An observed object with another
// hash is from before an edit, or its update was refused.
const AnnotationHash = "coder.com/spec-hash"

// The labels of every composed object.
const (
	LabelManagedBy = "app.kubernetes.io/managed-by"
	LabelPartOf    = "app.kubernetes.io/part-of"
	ManagedBy      = "coderplane"
)

// An Object is a Kubernetes object, as any struct that embeds TypeMeta and ObjectMeta is.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// A Desired object is one that should exist.
type Desired struct {
	// Object is nil if the observed object is to stay as it is.
	Object Object
	// Owners, if set, replace those of an object that otherwise stays as it is.
	Owners *[]metav1.OwnerReference
	// Applied is true once the cluster holds this very object.
	Applied bool
	// Taken is true if the name is someone else's. The object is then left out of the plan.
	Taken bool

	unready bool
}

// Ready reports whether the object is applied and does its job.
func (d *Desired) Ready() bool { return d.Applied && !d.unready }

// ReadyIf makes the object's readiness depend on more than being applied.
func (d *Desired) ReadyIf(ok bool) { d.unready = d.unready || !ok }

// Note remembers something in an annotation. Notes aren't hashed, so taking one never costs readiness.
func (d *Desired) Note(annotation, value string) {
	if d.Object != nil && value != "" {
		d.Object.GetAnnotations()[annotation] = value
	}
}

// A Plan is what should exist for one composite, and how it is doing.
type Plan struct {
	*Observed

	// Objects by key. Crossplane deletes a composed resource whose key is missing.
	Objects map[string]*Desired
	// Status of the composite, without conditions.
	Status any
	// Adopt allows taking over objects that no controller owns.
	Adopt bool

	conditions []Condition
	warnings   []string
	obstacles  []string
	dropped    []string
	frozen     bool
}

// KeyPrefix starts each of our keys, to keep them apart from those of other pipeline steps.
const KeyPrefix = "coder-"

// New returns an empty plan.
func New(o *Observed) *Plan {
	return &Plan{Observed: o, Objects: map[string]*Desired{}}
}

// Put adds an object, unless one of its name is someone else's. A key must never change, and must
// hold the object's name if a user can change that: Crossplane renames nothing.
func (p *Plan) Put(key string, obj Object) *Desired {
	obj.SetNamespace(p.Namespace)
	obj.SetLabels(Merge(map[string]string{LabelPartOf: "coder"}, obj.GetLabels(), map[string]string{LabelManagedBy: ManagedBy}))
	hash := p.Hash(obj)
	obj.SetAnnotations(Merge(obj.GetAnnotations(), map[string]string{AnnotationHash: hash}))

	t := typeOf(obj)
	existing := p.metadata(t, obj.GetName())
	if !p.claim(t, obj.GetName(), existing) {
		return &Desired{Object: obj, Taken: true}
	}
	_, composed := p.composed[key]
	d := &Desired{Object: obj}
	d.Applied = composed && existing != nil && existing.GetAnnotations()[AnnotationHash] == hash && existing.GetDeletionTimestamp() == nil
	p.Objects[key] = d
	return d
}

// Keep leaves a composed resource as it is, if it exists and nothing was put in its place.
func (p *Plan) Keep(key string) {
	if _, exists := p.composed[key]; exists && p.Objects[key] == nil && !slices.Contains(p.dropped, key) {
		p.Objects[key] = &Desired{Applied: true}
	}
}

// Drop exempts a composed resource from being kept.
func (p *Plan) Drop(key string) { p.dropped = append(p.dropped, key) }

// KeepAll is Keep for each key with a prefix.
func (p *Plan) KeepAll(prefix string) {
	for _, key := range p.Keys(prefix) {
		p.Keep(key)
	}
}

// Freeze leaves every object and condition that the plan doesn't mention as it is. It is for when
// too little is known to say what should exist.
func (p *Plan) Freeze() {
	p.KeepAll(KeyPrefix)
	p.frozen = true
}

// Ready reports whether people can use the composite.
func (p *Plan) Ready() bool {
	for _, d := range p.Objects {
		if !d.Ready() {
			return false
		}
	}
	return !p.Obstructed() && !slices.ContainsFunc(p.conditions, Condition.blocks)
}

// Summary returns the part of the status that all kinds share. Call it last. A composite that has
// started before is Degraded by any wait that won't pass by itself.
func (p *Plan) Summary(started bool) v1alpha1.Status {
	s := v1alpha1.Status{ObservedGeneration: p.Generation, Phase: v1alpha1.PhasePending}
	degrades := func(c Condition) bool { return c.blocks() && (c.Stuck || started && !c.passes()) }
	switch {
	case p.Ready():
		s.Phase = v1alpha1.PhaseReady
	case slices.ContainsFunc(p.conditions, degrades), started && p.Obstructed():
		s.Phase = v1alpha1.PhaseDegraded
	}
	return s
}

// Hash returns a short digest of v's JSON.
func (p *Plan) Hash(v any) string {
	h := sha256.New()
	if err := json.NewEncoder(h).Encode(v); err != nil {
		p.err = errors.Join(p.err, fmt.Errorf("cannot hash %T: %w", v, err))
	}
	return hex.EncodeToString(h.Sum(nil)[:10])
}

func typeOf(obj Object) metav1.TypeMeta {
	apiVersion, kind := obj.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

// Merge returns a new map with the entries of all. Later ones win.
func Merge(all ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, m := range all {
		maps.Copy(merged, m)
	}
	return merged
}
