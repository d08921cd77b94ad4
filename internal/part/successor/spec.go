// Package successor guards a server that must stop before its successor starts. It tries the new pod first, waits for
// running builds, and returns to the old pod template if the new one can't run.
package successor

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyPreflight = plan.KeyPrefix + "preflight-"

	defaultBuildWait = 15 * 60
)

// A Spec says how a server is replaced.
type Spec struct {
	v1alpha1.Rollout

	Workload workload.Spec
}

// Validate checks a control plane's rollout field.
func Validate(c *check.Checker, r *v1alpha1.Rollout) {
	check.Range(c, "spec.rollout.buildWaitSeconds", ptr.Deref(r, v1alpha1.Rollout{}).BuildWaitSeconds, 0, 24*60*60)
}

func (s Spec) tries() bool     { return ptr.Deref(s.Preflight, true) }
func (s Spec) rollsBack() bool { return ptr.Deref(s.Rollback, true) }

func (s Spec) buildWait() time.Duration {
	return time.Duration(ptr.Deref(s.BuildWaitSeconds, defaultBuildWait)) * time.Second
}

// preflightName is new for each attempt, so that none inherits the pods or the deadline of another.
func (s Spec) preflightName(attempt string) string {
	return names.Object(s.Workload.Name + "-preflight-" + attempt)
}
