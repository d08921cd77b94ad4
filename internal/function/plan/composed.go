package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/k8s"
)

// A Composed resource is a desired object whose name is ours to use.
type Composed struct {
	// Object is nil if the observed object is to stay as it is.
	Object k8s.Object
	// Owners, if set, replace those of an object that otherwise stays as it is.
	Owners *[]metav1.OwnerReference
	// Applied is true once the cluster holds this very object.
	Applied bool
	// New is true while the composite has no composed resource with this key.
	New bool
	// Until is that of the Desired object.
	Until string
}

// Objects are the desired ones, compared with the cluster.
type Objects struct {
	ByKey map[string]Composed
	// Obstacles say which were left out, since their names are someone else's.
	Obstacles []string
	// ApplyError is why Crossplane's last pass failed, if the status doesn't show that yet.
	ApplyError string
	// Unsynced is true if Crossplane's last pass has left something unapplied.
	Unsynced bool
}

// Obstructed reports whether a name that is needed is someone else's.
func (o Objects) Obstructed() bool { return len(o.Obstacles) > 0 }

// ToApply returns what Crossplane is to apply. An object that it can't apply keeps it from writing the status, which
// would stay Ready. So for one pass after such an error, nothing changes but the status.
func (o Objects) ToApply() map[string]Composed {
	if o.ApplyError == "" {
		return o.ByKey
	}
	unchanged := map[string]Composed{}
	for key, composed := range o.ByKey {
		if composed.New {
			continue
		}
		if !composed.Applied {
			composed.Object = nil
		}
		unchanged[key] = composed
	}
	return unchanged
}
