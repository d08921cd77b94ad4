package successor

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/names"
)

// defaultBuildWaitSeconds is how long the old pods wait for builds, unless the spec says otherwise.
const defaultBuildWaitSeconds = 15 * 60

// A Spec says how a server is replaced.
type Spec struct {
	v1alpha1.Rollout

	Workload workload.Spec
}

func (s Spec) preflightEnabled() bool { return ptr.Deref(s.Preflight, true) }

func (s Spec) buildWait() time.Duration {
	return time.Duration(ptr.Deref(s.BuildWaitSeconds, defaultBuildWaitSeconds)) * time.Second
}

// preflightName is new for each attempt, so that none inherits the pods or the deadline of another.
func (s Spec) preflightName(attempt string) string {
	return names.Object(s.Workload.Name + "-preflight-" + attempt)
}
