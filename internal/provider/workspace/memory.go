package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A memory tells an edit of the spec from a change in Coder. It is an annotation, since a restore from a backup drops
// the status, and every stopped workspace would then be started.
type memory struct {
	ID       string            `json:"id"`                 // The workspace that all this is about.
	Identity string            `json:"identity,omitempty"` // The names in the spec that it was found to have.
	Applied  map[string]string `json:"applied,omitempty"`  // By field, a hash of the value that Coder has had.
	Asked    request           `json:"asked,omitzero"`
}

// A request is stored before a build is asked for, and until one has succeeded or someone else has built.
type request struct {
	First   int32  `json:"first"` // The builds from First to Last are ours. Last may be yet to come.
	Last    int32  `json:"last"`
	Key     string `json:"key"`               // What Last asks for,
	Since   int32  `json:"since"`             // and the first build that did.
	Unbuilt bool   `json:"unbuilt,omitempty"` // No build of the workspace has ever succeeded.
}

// recall takes an annotation that it can't read for none, and the spec is then acted on once more.
func recall(cr *v1alpha1.Workspace) (m memory) {
	if json.Unmarshal([]byte(cr.Annotations[v1alpha1.AnnotationApplied]), &m) != nil {
		return memory{}
	}
	return m
}

func (m memory) String() string {
	raw, _ := json.Marshal(m) // It is plain data.
	return string(raw)
}

func (e *external) remember(ctx context.Context) error {
	return e.Annotate(ctx, map[string]string{v1alpha1.AnnotationApplied: e.memory.String()})
}

func (e *external) enforces(field v1alpha1.WorkspaceField) bool {
	return slices.Contains(e.spec.Enforce, field)
}

// edits work out the next Applied. A field that has left the spec is forgotten, so its return counts as an edit.
type edits struct {
	before, applied map[string]string
	enforces        func(v1alpha1.WorkspaceField) bool
}

func (e *external) edits() edits { return edits{e.memory.Applied, map[string]string{}, e.enforces} }

// due reports whether Coder must be given a value: it doesn't hold it, and either never has or the field is enforced.
// Each item of a field, such as one parameter, counts alone.
func (d edits) due(field v1alpha1.WorkspaceField, item string, value any, holds bool) bool {
	key, sum := string(field), hash(value)
	if item != "" {
		key += "." + item
	}
	if holds || d.before[key] == sum {
		d.applied[key] = sum
		return !holds && d.enforces(field)
	}
	return true
}

func hash(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(values) // They are plain data.
	return fmt.Sprintf("%x", h.Sum(nil)[:6])
}
