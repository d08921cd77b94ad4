// Package successor guards a server that must stop before its successor starts. For another version or database it
// tries the new pod first, and it always waits for running builds. A rolling update needs neither.
package successor

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	defaultBuildWait = 15 * 60
)

// A Spec says how a server is replaced.
type Spec struct {
	v1alpha1.Rollout

	Workload workload.Spec
}

func (s Spec) tries() bool { return ptr.Deref(s.Preflight, true) }

func (s Spec) buildWait() time.Duration {
	return time.Duration(ptr.Deref(s.BuildWaitSeconds, defaultBuildWait)) * time.Second
}

// preflightName is new for each attempt, so that none inherits the pods or the deadline of another.
func (s Spec) preflightName(attempt string) string {
	return names.Object(s.Workload.Name + "-preflight-" + attempt)
}
