package workload

import (
	"cmp"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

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
		"Adoption": {reason: "Its first apply should change no pod.", facts: Facts{Adopted: true}, want: "run/none staged"},
		"Adopted":  {reason: "Later ones may.", facts: Facts{Adopted: true, Keys: plan.Keys{coderpod.DeploymentKey}}, want: "run/none"},
		"TheirStrategy": {
			reason: "It must be ours before it can change.", facts: Facts{Deployment: theirs},
			constraints: rollout.RecreateIf(true), want: "run/none staged",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := decide(specOf(t, tc.spec), &tc.facts, Additions{}, tc.constraints)
			got := fmt.Sprint(cmp.Or(d.Rollout.Effect, "run"), "/", table.Reason(d.Rollout.Cause))
			if d.Staged {
				got += " staged"
			}
			if d.Budget {
				got += " budget"
			}
			table.Check(t, tc.reason, tc.want, got)
		})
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
