package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The pause after a failed build doubles from the first to the longest.
const (
	firstPause   = 30 * time.Second
	longestPause = time.Hour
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
	First   int32  `json:"first"`             // The number of the first build that is ours.
	Last    int32  `json:"last"`              // The number of the last, which may be yet to come.
	Key     string `json:"key"`               // The requestKey of the last.
	Since   int32  `json:"since"`             // The number of the first build that had this key.
	Unbuilt bool   `json:"unbuilt,omitempty"` // No build of the workspace has ever succeeded.
}

// recall falls back on the deed's copy, so that a resource whose namespace was lost starts no workspace that its owner
// has stopped. It takes a memory that it can't read for none, and the spec is then acted on once more.
func recall(s *reconciler.Scope) (m memory) {
	stored := cmp.Or(s.Resource.GetAnnotations()[v1alpha1.AnnotationApplied], s.HeldMemory())
	if json.Unmarshal([]byte(stored), &m) != nil {
		return memory{}
	}
	return m
}

func (m memory) String() string {
	raw, _ := json.Marshal(m) // It is plain data.
	return string(raw)
}

func remember(ctx context.Context, s *reconciler.Scope, m memory) error {
	return s.Annotate(ctx, map[string]string{v1alpha1.AnnotationApplied: m.String()})
}

// requestKey stands for what a build would ask. When it changes, a failure is no reason to wait.
func requestKey(f facts, to codersdk.WorkspaceTransition) string {
	return hash(to, f.spec.TemplateVersion, buildParameters(f.spec.Parameters), followedVersion(f))
}

// followedVersion is the active one for a workspace that has never been built, which has no data to lose and may need
// a corrected template. For any other it is nil, which keeps the last build's.
func followedVersion(f facts) uuid.UUID {
	if f.memory.Asked.Unbuilt && f.spec.TemplateVersion == "" {
		return f.workspace.TemplateActiveVersionID
	}
	return uuid.Nil
}

// requestIsOver reports whether the remembered request can be forgotten.
func requestIsOver(f facts, buildWanted bool) bool {
	b := f.lastBuild()
	switch {
	case b.BuildNumber > f.memory.Asked.Last: // Someone else's build has followed it.
		return true
	case b.BuildNumber == f.memory.Asked.Last:
		return succeeded(b)
	default: // It never reached Coder.
		return !buildWanted
	}
}

// withRequest returns the memory to store before the next build is asked for.
func withRequest(f facts, to codersdk.WorkspaceTransition) memory {
	m := f.memory
	next := f.lastBuild().BuildNumber + 1
	if !f.lastBuildIsOurs() {
		m.Asked.First = next
	}
	if key := requestKey(f, to); m.Asked.Key != key {
		m.Asked.Key = key
		m.Asked.Since = next
	}
	m.Asked.Last = next
	return m
}

// pausedUntil reports whether the same build has failed too recently to be tried again, and when it may be.
func pausedUntil(f facts, to codersdk.WorkspaceTransition) (until time.Time, paused bool) {
	b := f.lastBuild()
	asked := f.memory.Asked
	sameBuild := f.lastBuildIsOurs() && asked.Key == requestKey(f, to) && b.BuildNumber >= asked.Since
	if !sameBuild || !coder.Failed(b.Job) {
		return time.Time{}, false
	}
	doublings := min(b.BuildNumber-asked.Since, 10) // More could overflow.
	pause := min(firstPause<<doublings, longestPause)
	until = ptr.Deref(b.Job.CompletedAt, b.CreatedAt).Add(pause)
	return until, until.After(f.now)
}

func hash(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(values) // They are plain data.
	return fmt.Sprintf("%x", h.Sum(nil)[:6])
}
