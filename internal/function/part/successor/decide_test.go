package successor

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/test/table"
)

// A situation is all that Decide is given.
type situation struct {
	t     *testing.T
	spec  Spec
	facts *Facts
	edit  Edit
}

// upgrade returns the first pass of an upgrade: the old pod serves, and no step has been taken.
func upgrade(t *testing.T) *situation {
	server := &workload.Facts{State: rollout.ScaledUp}
	server.Deployment.Status.ReadyReplicas = 1
	return &situation{
		t:     t,
		spec:  Spec{Workload: workload.Server.Spec(table.XR, &v1alpha1.Workload{})},
		facts: &Facts{Workload: server},
		edit: Edit{
			Proposal: workload.Proposal{
				Step:     workload.StepReplace,
				Template: table.Parse[corev1.PodTemplateSpec](t, "spec: {containers: [{name: coder}]}"),
				Allowed:  rollout.Rollout{Recreate: true},
			},
			ChangesData: true,
			Backup:      &plan.Cause{Reason: "BackingUp"},
			Operator:    &provider.OperatorAccessObservation{},
		},
	}
}

func (s *situation) id() string { return attemptID(s.spec, s.facts, s.edit.Proposal.Template) }

func (s *situation) preflightExits(message string) {
	pod := workload.Pod{Status: table.Parse[corev1.PodStatus](s.t, "containerStatuses: ["+ended(message)+"]")}
	s.facts.Preflights = map[string]Preflight{s.id(): {Pods: []workload.Pod{pod}}}
}

func (s *situation) providerAnswers(request string) {
	status := table.Parse[provider.OperatorAccessObservation](s.t, fmt.Sprintf("awaitIdle: {request: %q, done: true}", request))
	s.edit.Operator = &status
}

func TestDecide(t *testing.T) {
	type changes []func(*situation)
	var (
		rolling     = func(s *situation) { s.edit.Proposal.Allowed.Recreate = false }
		held        = func(s *situation) { s.edit.Proposal.Allowed.KeepPods = true }
		down        = func(s *situation) { s.facts.Workload.Deployment.Status.ReadyReplicas = 0 }
		sameData    = func(s *situation) { s.edit.ChangesData = false }
		passes      = func(s *situation) { s.preflightExits(`parse "postgres://[preflight"`) }
		fails       = func(s *situation) { s.preflightExits("unknown flag") }
		tried       = func(s *situation) { s.facts.Attempt = &annotation.Attempt{ID: s.id(), Tried: true} }
		retried     = func(s *situation) { s.facts.Retry = "again" }
		backedUp    = func(s *situation) { s.edit.Backup = nil }
		noOperator  = func(s *situation) { s.edit.Operator = nil }
		idle        = func(s *situation) { s.providerAnswers(s.id()) }
		idleEarlier = func(s *situation) { s.providerAnswers("earlier") }
	)
	type want struct {
		Step                          Step
		Reason                        string
		Untried, Preflight, AwaitIdle bool
	}
	for reason, tc := range map[string]struct {
		changes changes
		want    want
	}{
		"A rolling update needs no guard.": {
			changes{rolling, backedUp}, want{Step: StepUnguarded, Reason: "none"},
		},
		"Nothing is tried while a rule keeps the pods.": {
			changes{held}, want{Step: StepHeld, Reason: "BackingUp", Untried: true},
		},
		"The new pod is tried before the backup is taken.": {
			nil, want{Step: StepPreflight, Reason: "Preflight", Untried: true, Preflight: true},
		},
		"A failure holds even if Coder goes down.": {
			changes{fails, down}, want{Step: StepPreflight, Reason: "PreflightFailed", Untried: true, Preflight: true},
		},
		"A pass goes on at once, and its preflight stays until that is stored.": {
			changes{passes}, want{Step: StepBackup, Reason: "BackingUp", Preflight: true},
		},
		"Then the preflight goes.": {
			changes{passes, tried}, want{Step: StepBackup, Reason: "BackingUp"},
		},
		"A retry starts over.": {
			changes{tried, retried}, want{Step: StepPreflight, Reason: "Preflight", Untried: true, Preflight: true},
		},
		"A Coder that is down gets no preflight, but its backup.": {
			changes{down}, want{Step: StepBackup, Reason: "BackingUp"},
		},
		"Builds come after the backup.": {
			changes{tried, backedUp}, want{Step: StepBuilds, Reason: "WaitingForBuilds", AwaitIdle: true},
		},
		"On the same data, only builds are awaited.": {
			changes{sameData, backedUp}, want{Step: StepBuilds, Reason: "WaitingForBuilds", AwaitIdle: true},
		},
		"The answer to another request doesn't count.": {
			changes{tried, backedUp, idleEarlier}, want{Step: StepBuilds, Reason: "WaitingForBuilds", AwaitIdle: true},
		},
		"The request stays after its answer.": {
			changes{tried, backedUp, idle}, want{Step: StepReplace, Reason: "none", AwaitIdle: true},
		},
		"With no access to Coder, builds aren't awaited.": {
			changes{tried, backedUp, noOperator}, want{Step: StepReplace, Reason: "none"},
		},
	} {
		s := upgrade(t)
		for _, change := range tc.changes {
			change(s)
		}
		d := Decide(s.spec, s.facts, s.edit)
		table.Check(t, reason, tc.want, want{d.Step, table.Reason(d.Cause), d.Untried, d.Preflight != nil, d.AwaitIdle != nil})
	}
}
