package successor

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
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
				Step:     workload.StepNewTemplate,
				Template: table.Parse[corev1.PodTemplateSpec](t, "spec: {containers: [{name: coder}]}"),
				Allowed:  rollout.Rollout{Recreate: true},
			},
			Migrates: true,
			Backup:   &plan.Cause{Reason: "BackingUp"},
			Operator: &provider.OperatorAccessObservation{},
		},
	}
}

func (s *situation) id() string { return attemptID(s.spec, s.facts, s.edit.Proposal.Template) }

func (s *situation) rehearsalEnds(container string, code int) {
	status := fmt.Sprintf("containerStatuses: [{name: %s, state: {terminated: {exitCode: %d}}}]", container, code)
	pod := workload.Pod{Alive: true, Status: table.Parse[corev1.PodStatus](s.t, status)}
	s.facts.Rehearsals = map[string]rehearsal.Facts{s.id(): {Begun: true, Pods: []workload.Pod{pod}}}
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
		sameData    = func(s *situation) { s.edit.Migrates = false }
		moves       = func(s *situation) { s.edit.Moves = true }
		stopped     = func(s *situation) { s.edit.Proposal.Allowed.Stopped = true }
		unconfirmed = func(s *situation) { s.edit.Confirmation = &plan.Cause{Reason: "UpgradeUnconfirmed"} }
		passes      = func(s *situation) { s.rehearsalEnds("rehearsal-check", 0) }
		fails       = func(s *situation) { s.rehearsalEnds("coder", 1) }
		tried       = func(s *situation) { s.facts.Attempt = &annotation.Attempt{ID: s.id(), Tried: true} }
		retried     = func(s *situation) { s.facts.Retry = "again" }
		backedUp    = func(s *situation) { s.edit.Backup = nil }
		noOperator  = func(s *situation) { s.edit.Operator = nil }
		idle        = func(s *situation) { s.providerAnswers(s.id()) }
		idleEarlier = func(s *situation) { s.providerAnswers("earlier") }
	)
	type want struct {
		Step                               Step
		Reason                             string
		BeforeBackup, Rehearsal, AwaitIdle bool
	}
	for reason, tc := range map[string]struct {
		changes changes
		want    want
	}{
		"A rolling update needs no guard.": {
			changes{rolling, sameData, backedUp}, want{Step: StepUnguarded, Reason: "none"},
		},
		"Nothing is tried while a rule keeps the pods.": {
			changes{held}, want{Step: StepHeld, Reason: "BackingUp", BeforeBackup: true},
		},
		"The new pod is tried before the backup is taken.": {
			nil, want{Step: StepRehearsal, Reason: "Preflight", BeforeBackup: true, Rehearsal: true},
		},
		"A failure holds even if Coder goes down.": {
			changes{fails, down}, want{Step: StepRehearsal, Reason: "PreflightFailed", BeforeBackup: true, Rehearsal: true},
		},
		"A pass goes on at once, and its rehearsal stays until that is stored.": {
			changes{passes}, want{Step: StepBackup, Reason: "BackingUp", Rehearsal: true},
		},
		"Then the rehearsal goes.": {
			changes{passes, tried}, want{Step: StepBackup, Reason: "BackingUp"},
		},
		"A retry starts over.": {
			changes{tried, retried}, want{Step: StepRehearsal, Reason: "Preflight", BeforeBackup: true, Rehearsal: true},
		},
		"A migration is rehearsed even if Coder is down.": {
			changes{down}, want{Step: StepRehearsal, Reason: "Preflight", BeforeBackup: true, Rehearsal: true},
		},
		"A move of a Coder that is down may be its repair.": {
			changes{down, sameData, moves, backedUp}, want{Step: StepUnguarded, Reason: "none"},
		},
		"A stopped server doesn't get the new version unrehearsed.": {
			changes{stopped, backedUp}, want{Step: StepHeld, Reason: "Waiting", BeforeBackup: true},
		},
		"A person is asked after the rehearsal.": {
			changes{unconfirmed}, want{Step: StepRehearsal, Reason: "Preflight", BeforeBackup: true, Rehearsal: true},
		},
		"And before the backup.": {
			changes{unconfirmed, tried}, want{Step: StepConfirmation, Reason: "UpgradeUnconfirmed", BeforeBackup: true},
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
		table.Check(t, reason, tc.want, want{d.Step, table.Reason(d.Cause), d.BeforeBackup(), d.Rehearsal != nil, d.AwaitIdle != nil})
	}
}
