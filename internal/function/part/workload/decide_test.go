package workload

import (
	"cmp"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/test/table"
)

// decide settles a Deployment that no kind guards.
func decide(s Spec, f *Facts, add Additions, constraints []rollout.Constraint) *Decision {
	return Decide(s, f, Propose(s, f, add, constraints), Guard{})
}

func TestDecide(t *testing.T) {
	const mounts = "volumes: [{name: v, secret: {secretName: s}}]"
	theirs := table.Parse[appsv1.Deployment](t, "spec: {strategy: {rollingUpdate: {maxSurge: 25%}}}")
	for name, tc := range map[string]struct {
		reason, spec string
		facts        Facts
		constraints  []rollout.Constraint
		want         string
	}{
		"Free":       {reason: "Nothing holds it.", want: "run/none"},
		"NoReplicas": {reason: "It should say why nothing runs.", spec: "replicas: 0", want: "ScaleToZero/ScaledToZero"},
		"Replicas":   {reason: "Several pods need a budget.", spec: "replicas: 2", want: "run/none budget"},
		"Stopped": {
			reason: "No pod needs none.", spec: "replicas: 2",
			constraints: rollout.Stop.If(true, "Why", ""), want: "Stop/Why",
		},
		"NoSecret": {reason: "A first pod should wait for what it reads.", spec: mounts, want: "Pause/SourceMissing"},
		"SecretLost": {
			reason: "Pods that run should stay.", spec: mounts, facts: Facts{State: rollout.ScaledUp},
			want: "KeepPods/SourceMissing",
		},
		"OptionalSecret": {
			reason: "It starts without.", spec: "volumes: [{name: v, secret: {secretName: s, optional: true}}]",
			want: "run/none",
		},
		"Adoption": {reason: "Its first apply should change no pod.", facts: Facts{Adopted: true}, want: "run/none adopting"},
		"Adopted":  {reason: "Later ones may.", facts: Facts{Adopted: true, Keys: plan.Keys{coderpod.DeploymentKey}}, want: "run/none"},
		"TheirStrategy": {
			reason: "It must be ours before it can change.", facts: Facts{Deployment: theirs},
			constraints: rollout.RecreateIf(true), want: "run/none adopting",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := decide(specOf(t, tc.spec), &tc.facts, Additions{}, tc.constraints)
			got := fmt.Sprint(cmp.Or(d.Rollout.Effect, "run"), "/", table.Reason(d.Rollout.Cause))
			if d.Adopting {
				got += " adopting"
			}
			if d.Budget {
				got += " budget"
			}
			table.Check(t, tc.reason, tc.want, got)
		})
	}
}

func TestProposeStep(t *testing.T) {
	spec := specOf(t, "")
	spec.Composite.SpecHash = "unedited"
	spec.Composite.Last.SpecHash = "unedited"
	additions := Additions{Image: "coder", Env: []env.Var{env.Default("A", "today")}}
	wanted := Propose(spec, &Facts{}, additions, nil).Template
	other := Propose(spec, &Facts{}, Additions{Image: "coder", Env: []env.Var{env.Default("A", "earlier")}}, nil).Template

	running := func(template corev1.PodTemplateSpec, facts Facts) Facts {
		facts.State = rollout.ScaledUp
		facts.Deployment.Spec.Template = template
		facts.TemplateHash = template.Annotations[string(annotation.TemplateHash)]
		return facts
	}
	for reason, tc := range map[string]struct {
		facts       Facts
		constraints []rollout.Constraint
		restartFor  []string
		want        Step
	}{
		"A first start is not delayed without cause.": {want: StepNewTemplate},
		"With one it is.":                        {constraints: rollout.Pause.If(true, "Why", ""), want: StepAwaitFirstStart},
		"An adoption changes no pod.":            {facts: running(other, Facts{Adopted: true}), want: StepAdopt},
		"At rest nothing changes.":               {facts: running(wanted, Facts{Revision: revision}), want: StepCurrent},
		"An edit replaces the template.":         {facts: running(other, Facts{Revision: revision}), want: StepNewTemplate},
		"An upgrade of coderplane doesn't.":      {facts: running(other, Facts{}), want: StepKeepEarlierRelease},
		"Unless an edit may be pending.":         {facts: running(other, Facts{EditPending: true}), want: StepNewTemplate},
		"Or a correction is one to restart for.": {facts: running(other, Facts{}), restartFor: []string{"A"}, want: StepNewTemplate},
		"Later passes go by the note.": {
			facts: running(other, Facts{Revision: revision, Equivalence: equivalenceOf(other, wanted)}), want: StepKeepEarlierRelease,
		},
		"An edit voids the note.": {
			facts: running(other, Facts{Revision: revision, Equivalence: equivalenceOf(other, other)}), want: StepNewTemplate,
		},
	} {
		additions.RestartFor = tc.restartFor
		table.Check(t, reason, tc.want, Propose(spec, &tc.facts, additions, tc.constraints).Step)
	}
}

func TestFreezeKeepsAll(t *testing.T) {
	s, f := specOf(t, ""), &Facts{State: rollout.ScaledUp, Keys: plan.Keys{coderpod.DeploymentKey, "other"}}
	d := decide(s, f, Additions{}, rollout.Freeze.If(true, "Why", ""))
	table.Check(t, "Any rule may freeze.", "keep:deployment keep:other", table.Kinds(Build(s, d)))
}

func TestFreezeForMissingSettings(t *testing.T) {
	const source = "envFrom: [{secretRef: {name: s}}]"
	from := func(variable string) string {
		return "env: [{name: " + variable + ", valueFrom: {secretKeyRef: {name: s, key: k}}}]"
	}
	for name, tc := range map[string]struct {
		reason, container string
		state             rollout.State
		want              string
	}{
		"Source":       {"It may set anything.", source, rollout.ScaledUp, "Freeze/SourceMissing"},
		"Address":      {"Routes follow from it.", from(env.AccessURL), rollout.ScaledDown, "Freeze/SourceMissing"},
		"Other":        {"Only the pods need it.", from("A"), rollout.ScaledUp, "none"},
		"NeverStarted": {"A first render should show what waits.", source, rollout.NeverStarted, "none"},
	} {
		t.Run(name, func(t *testing.T) {
			f := &Facts{State: tc.state, Env: env.Read(table.Parse[corev1.Container](t, tc.container), nil)}
			table.Check(t, tc.reason, tc.want, table.Constraints(FreezeOnceStarted(f, MissingSettings(f))))
		})
	}
}
