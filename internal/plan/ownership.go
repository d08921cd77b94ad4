package plan

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// AnnotationRetainedFor marks an object that outlives its composite, for the next one of that kind and name.
const AnnotationRetainedFor = "coder.com/retained-for"

// Obstructed reports whether a name that the plan needs is someone else's.
func (p *Plan) Obstructed() bool { return len(p.obstacles) > 0 }

// Obstruct reports an obstacle that only the caller can see. The message names the cure.
func (p *Plan) Obstruct(format string, a ...any) {
	p.obstacles = append(p.obstacles, fmt.Sprintf(format, a...))
}

// Reserve reports the obstacle to an object that isn't put yet, so that all of them are named at once.
func (p *Plan) Reserve(t metav1.TypeMeta, name string) { p.claim(t, name, p.metadata(t, name)) }

// claim reports whether the plan may have a name, and notes the obstacle if not.
func (p *Plan) claim(t metav1.TypeMeta, name string, existing metav1.Object) bool {
	obstacle := p.obstacle(t, name, existing)
	if obstacle != "" {
		p.obstacles = append(p.obstacles, obstacle)
	}
	return obstacle == ""
}

// obstacle says why the plan may not take a name from the object that has it, if any, or returns "" if it may.
func (p *Plan) obstacle(t metav1.TypeMeta, name string, existing metav1.Object) string {
	if _, composed := p.keys[p.local(t, name)]; composed || existing == nil {
		return ""
	}
	controller := metav1.GetControllerOfNoCopy(existing)
	switch {
	case controller != nil && controller.UID == p.UID:
		return ""
	case existing.GetDeletionTimestamp() != nil:
		return fmt.Sprintf("%s %q is being deleted: wait until it is gone.", t.Kind, name)
	case controller != nil:
		return fmt.Sprintf("%s %q belongs to %s %q: remove that, or choose another name.", t.Kind, name, controller.Kind, controller.Name)
	case p.Adopt, existing.GetAnnotations()[AnnotationRetainedFor] == p.marker():
		return ""
	}
	return fmt.Sprintf("%s %q exists and is not ours: remove it, choose another name, or set spec.adoptExisting to true to take it over.", t.Kind, name)
}

// Retain makes obj survive the deletion of the composite, or stop doing so. Call it before Put.
//
// The garbage collector spares an object that has an owner left, so the Namespace is made one.
func (p *Plan) Retain(obj Object, retain bool) {
	obj.SetAnnotations(Merge(obj.GetAnnotations(), map[string]string{AnnotationRetainedFor: p.marker()}))
	obj.SetOwnerReferences(p.retainers(typeOf(obj), obj.GetName(), retain))
}

// KeepData is Keep for an object that was put with Retain. Whether it is retained still follows retain.
func (p *Plan) KeepData(key string, retain bool) {
	p.Keep(key)
	if d := p.Objects[key]; d != nil && d.Object == nil {
		d.Owners = ptr.To(p.retainers(p.composed[key].TypeMeta, p.composed[key].Name, retain))
	}
}

// retainers returns the owners that an object should have beside the composite.
func (p *Plan) retainers(t metav1.TypeMeta, name string, retain bool) []metav1.OwnerReference {
	var held *metav1.OwnerReference
	if existing := p.metadata(t, name); existing != nil {
		owners := existing.GetOwnerReferences()
		if i := slices.IndexFunc(owners, func(r metav1.OwnerReference) bool { return r.Kind == Namespaces.Kind }); i >= 0 {
			held = &owners[i]
		}
	}

	owner := metav1.OwnerReference{APIVersion: Namespaces.APIVersion, Kind: Namespaces.Kind, Name: p.Namespace}
	switch {
	case retain && held != nil:
		owner.UID = held.UID
	case retain:
		ns := Namespaces.GetIn(p.Observed, "", p.Namespace)
		if ns == nil || ns.UID == "" {
			return nil // Only a render has no Namespace.
		}
		owner.UID = ns.UID
	case held != nil && held.BlockOwnerDeletion == nil:
		// An earlier claim's field manager may share the reference, and then leaving it out would
		// not remove it. Changing it makes it ours alone, and the next pass leaves it out.
		owner.UID, owner.BlockOwnerDeletion = held.UID, ptr.To(false)
	default:
		return nil
	}
	return []metav1.OwnerReference{owner}
}

func (p *Plan) marker() string { return p.Kind + "/" + p.Name }

// metadata returns the metadata of an existing object, decoding no more than it must.
func (p *Plan) metadata(t metav1.TypeMeta, name string) metav1.Object {
	s := p.local(t, name)
	found := p.find(s)
	if len(found) == 0 {
		return nil
	}
	if m, ok := p.decoded[s].(metav1.Object); ok && p.err == nil {
		return m
	}
	if m := decode[metav1.PartialObjectMetadata](p.Observed, found[0]); m != nil {
		return m
	}
	return nil
}
