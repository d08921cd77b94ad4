package observed

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

const (
	msgApplyFailed = "Crossplane cannot apply %s %q: correct the spec, or have the cluster allow it. It says: %.1000s"
	msgDeleting    = "%s %q is being deleted: wait until it is gone."
	msgControlled  = "%s %q belongs to %s %q: remove that, or choose another name."
	msgNotOurs     = "%s %q exists and is not ours: remove it, choose another name, " +
		"or set spec.adoptExisting to true to take it over."
)

// Compare leaves out each desired object whose name is someone else's, and tells of the others
// whether they have been applied.
func (o *State) Compare(desired []plan.Desired) plan.Objects {
	objects := plan.Objects{ByKey: make(map[string]plan.Composed, len(desired))}
	existing := make([]plan.Existing, len(desired))
	for i, d := range desired {
		if d.Object == nil {
			continue
		}
		e := o.retained(k8s.TypeOf(d.Object), d.Object.GetName(), d.Retain)
		if e.Obstacle = cmp.Or(e.Obstacle, d.Obstacle); e.Taken() {
			objects.Obstacles = append(objects.Obstacles, e.Obstacle)
		}
		existing[i] = e
	}

	onlyRelease := slices.ContainsFunc(desired, func(d plan.Desired) bool { return d.OnlyRelease })
	for i, d := range desired {
		_, mentioned := objects.ByKey[d.Key]
		r, composed := o.byKey[d.Key]
		switch {
		case d.Object != nil && !d.Withheld && !existing[i].Taken():
			if objects.Obstructed() && d.IfObstructed != nil {
				d.Object = d.IfObstructed()
			}
			hash := existing[i].HashOf(d)
			d.Object.SetAnnotations(k8s.Merge(d.Object.GetAnnotations(), annotation.SpecHash.With(hash), d.Annotations))
			applied := d.Unawaited || onlyRelease && composed || hash == existing[i].Hash
			objects.ByKey[d.Key] = plan.Composed{Object: d.Object, Applied: applied, New: !composed}
		case d.Object == nil && composed && !mentioned:
			kept := plan.Composed{Applied: true, Until: d.Until}
			if d.Retain != nil {
				kept.Owners = new(o.retained(r.TypeMeta, r.Name, d.Retain).Owners(*d.Retain))
			}
			objects.ByKey[d.Key] = kept
		}
	}
	objects.ApplyError, objects.Unsynced = o.applyError(objects), o.Failure != ""
	return objects
}

// applyError returns Crossplane's failure to apply one of the objects, unless the status shows it already.
func (o *State) applyError(objects plan.Objects) string {
	if o.Failure == "" || o.Composite.Last.ApplyError != "" && o.Composite.Unchanged() {
		return ""
	}
	key, why := o.Unapplied()
	if c, desired := objects.ByKey[key]; desired && !c.Applied {
		return fmt.Sprintf(msgApplyFailed, k8s.TypeOf(c.Object).Kind, c.Object.GetName(), why)
	}
	return ""
}

// Crossplane appends each right that it lacks on the kind, even one that it doesn't need. If RBAC is the cause, the API
// server's answer says so itself.
var cannotApply = regexp.MustCompile(
	`(?s)cannot apply composed resource "([^"]+)": (.*?)(?:, \S+ is not allowed to \[.*)?$`)

// Unapplied returns the key of the object that ended Crossplane's last pass, if any, and the API server's answer. Only
// the message of the condition Synced tells of it.
func (o *State) Unapplied() (key, why string) {
	if m := cannotApply.FindStringSubmatch(o.Failure); m != nil {
		return m[1], m[2]
	}
	return "", ""
}

// Refusal returns the key of an object with a prefix that Crossplane's last pass could not apply, if any. It has the
// API server's answer too, unless that was that the object is invalid.
func (o *State) Refusal(prefix string) (key, why string) {
	if key, why = o.Unapplied(); strings.HasPrefix(key, prefix) {
		return key, why
	}
	_, unsynced, _ := strings.Cut(o.Failure, "Unsynced resources: ")
	for _, key := range strings.FieldsFunc(unsynced, func(r rune) bool { return r == ',' || r == ' ' }) {
		if strings.HasPrefix(key, prefix) {
			return key, ""
		}
	}
	return "", ""
}

// Existing describes the object that has a name, if any, and decodes no more than it must.
func (o *State) Existing(t metav1.TypeMeta, name string) (e plan.Existing) {
	m, decoded := o.decoded[o.local(t, name)].(metav1.Object)
	if !decoded {
		partial := Get(o, k8s.Kind[metav1.PartialObjectMetadata]{TypeMeta: t}, name)
		if m = partial; partial == nil {
			return e
		}
	}
	if _, composed := o.byName[o.local(t, name)]; !composed {
		e.Obstacle = o.obstacle(t.Kind, m)
	} else if m.GetDeletionTimestamp() == nil {
		e.Hash = annotation.SpecHash.Read(m)
	}
	for _, owner := range m.GetOwnerReferences() {
		if owner.Kind == k8s.Namespaces.Kind && e.Namespace == nil {
			e.Namespace = o.namespaceOwner(owner)
		}
	}
	return e
}

// obstacle says why the composite may not take an object that it hasn't composed, or returns "" if it may.
func (o *State) obstacle(kind string, m metav1.Object) string {
	controller := metav1.GetControllerOfNoCopy(m)
	switch {
	case controller != nil && controller.UID == o.Composite.UID:
		return ""
	case m.GetDeletionTimestamp() != nil:
		return fmt.Sprintf(msgDeleting, kind, m.GetName())
	case controller != nil:
		return fmt.Sprintf(msgControlled, kind, m.GetName(), controller.Kind, controller.Name)
	case o.Composite.Adopt, annotation.RetainedFor.Read(m) == o.Composite.String():
		return ""
	}
	return fmt.Sprintf(msgNotOurs, kind, m.GetName())
}

// retained is Existing, with the Namespace as an owner if the object is to be retained.
func (o *State) retained(t metav1.TypeMeta, name string, retain *bool) plan.Existing {
	e := o.Existing(t, name)
	if ptr.Deref(retain, false) && e.Namespace == nil {
		// Only a render has no Namespace.
		if ns := GetIn(o, k8s.Namespaces, "", o.Composite.Namespace); ns != nil && ns.UID != "" {
			e.Namespace = o.namespaceOwner(metav1.OwnerReference{UID: ns.UID})
		}
	}
	return e
}

func (o *State) namespaceOwner(r metav1.OwnerReference) *metav1.OwnerReference {
	r.APIVersion, r.Kind, r.Name, r.Controller = "v1", k8s.Namespaces.Kind, o.Composite.Namespace, nil
	return &r
}
