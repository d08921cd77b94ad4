// Package edit is the vocabulary in which the command asks the function what an edit of a composite does.
//
// The command plays the edit through, and describes it as an Edit. The function answers with Consequences, which the
// command prints. edit.go has the question, and consequence.go the answer.
package edit

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// An Edit takes a composite from one state of rest to the next.
type Edit struct {
	// Before is empty if the edit creates the composite, and After if it deletes it.
	Before, After State
	// Unowned are other objects in the cluster. The edit takes over those that are among the objects After it.
	Unowned []*Object
	// Passes are what the function desired in each pass on the way, in order.
	Passes [][]*Object
	// MadeUpCluster is true if Before was rendered from a file, and not read from a cluster.
	MadeUpCluster bool
	// Now is the time of asking, from which a backup's age is told. The function has no clock of its own.
	Now time.Time
}

// A State is a composite at rest.
type State struct {
	// Manifest is what the user applied: the composite, or its claim.
	Manifest *Object
	// Composite has the status.
	Composite *Object
	// Objects are the composed ones as a cluster holds them, with the fields that the API server and controllers add.
	// So a field that differs between Before and After is one that the edit changes.
	Objects []*Object
}
