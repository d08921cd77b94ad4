package managed

import (
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/test/table"
)

func TestJoin(t *testing.T) {
	for reason, tc := range map[string]struct {
		status        string
		needsOperator bool
		want          string
	}{
		"it must exist":             {"null", false, "ControlPlaneUnready"},
		"and have started":          {"{url: u}", false, "ControlPlaneUnready"},
		"which is enough":           {"{url: u, image: i}", false, "none"},
		"unless it lends its token": {"{url: u, image: i}", true, "ControlPlaneUnready"},
		"and has none":              {"{url: u, image: i, operatorTokenSecretRef: {name: s}}", true, "none"},
		"a copy is never joined":    {"{url: u, image: i, database: {copy: true}}", false, "ControlPlaneIsCopy"},
	} {
		cp := ControlPlane{Name: "main", Status: table.Parse[*v1alpha1.CoderControlPlaneStatus](t, tc.status)}
		_, cause := cp.Join(tc.needsOperator)
		table.Check(t, reason, tc.want, table.Reason(cause))
	}
}

func TestWithAnswer(t *testing.T) {
	refused := State{Reason: "Refused", Message: "no"}
	for reason, tc := range map[string]struct {
		state           State
		value           string
		cause, unsynced string
	}{
		"it is awaited":                  {State{}, "", "Registering", "none"},
		"work in progress is no failure": {State{Reason: "Updating", Message: "soon"}, "", "Registering", "none"},
		"a failure is passed on":         {refused, "", "Refused", "Refused"},
		"but later stops no pod":         {refused, "token", "none", "Refused"},
	} {
		c := Credential{}.WithAnswer(tc.state, "it", tc.value)
		table.Check(t, reason, []string{tc.cause, tc.unsynced}, []string{table.Reason(c.Cause), table.Reason(c.unsynced)})
	}
}

func TestWithConnection(t *testing.T) {
	ready := State{Ready: true, Concluded: true}
	lost := &plan.Cause{Reason: "Lost"}
	for reason, tc := range map[string]struct {
		state        State
		serving      bool
		pods         workload.Decision
		disconnected *plan.Cause
		// connected is the reason of that condition, and polls whether the provider is to ask more often.
		connected v1alpha1.Reason
		polls     bool
	}{
		"Coder finds the pods well":     {state: ready, serving: true, connected: v1alpha1.ReasonAvailable},
		"or not":                        {state: ready, serving: true, disconnected: lost, connected: "Lost", polls: true},
		"a rollout may change that":     {state: ready, connected: v1alpha1.ReasonAvailable, polls: true},
		"the provider can't ask":        {disconnected: lost},
		"the pods are stopped":          {state: ready, pods: workload.Decision{Rollout: rollout.Rollout{Stopped: true}}, disconnected: lost},
		"their autoscaler wants no pod": {state: ready, pods: workload.Decision{ScaledDown: true}, disconnected: lost},
	} {
		issued := Credential{Request: true}.WithAnswer(tc.state, "it", "token")
		credential := issued.WithConnection(&workload.Facts{Serving: tc.serving}, &tc.pods, tc.disconnected)

		conditions := credential.Report(v1alpha1.TypeTokenReady, &tc.pods).Conditions
		table.Check(t, reason, tc.connected, conditions.Get(v1alpha1.TypeConnected).Reason)
		request := credential.Build(Link{}, plan.Desired{}, plan.Desired{})[0]
		table.Check(t, reason, tc.polls, len(request.Annotations) > 0)
	}
}
