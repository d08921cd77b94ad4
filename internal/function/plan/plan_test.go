package plan_test

import (
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func TestSummary(t *testing.T) {
	unmet := func(t v1alpha1.ConditionType, c plan.Cause) plan.Report { return c.Report(t) }
	missing, rolling := plan.Cause{Reason: v1alpha1.ReasonSourceMissing}, plan.Cause{Reason: v1alpha1.ReasonRollingOut}
	const workload = v1alpha1.TypeWorkloadReady

	for name, tc := range map[string]struct {
		reason            string
		unapplied, taken  bool
		report            plan.Report
		first, afterStart v1alpha1.Phase
	}{
		"Well":      {reason: "Nothing is awaited.", first: "Ready", afterStart: "Ready"},
		"Unapplied": {reason: "The spec is not in the cluster.", unapplied: true, first: "Pending", afterStart: "Pending"},
		"Unready":   {reason: "An object fails.", report: plan.Report{Unready: plan.Keys{"k"}}, first: "Pending", afterStart: "Pending"},
		"Passing":   {reason: "A rollout is no fault.", report: unmet(workload, rolling), first: "Pending", afterStart: "Pending"},
		"Lasting":   {reason: "A loss is a fault.", report: unmet(workload, missing), first: "Pending", afterStart: "Degraded"},
		"Taken":     {reason: "So is a lost name.", taken: true, first: "Pending", afterStart: "Degraded"},
		"Stuck": {
			reason: "A first start can fail too.", report: unmet(workload, plan.Cause{Stuck: true}),
			first: "Degraded", afterStart: "Degraded",
		},
		"Informing": {
			reason: "People can work without a backup.", report: unmet(v1alpha1.TypeBackupReady, missing),
			first: "Ready", afterStart: "Ready",
		},
	} {
		t.Run(name, func(t *testing.T) {
			objects := plan.Objects{ByKey: map[string]plan.Composed{"k": {Applied: !tc.unapplied}}}
			if tc.taken {
				objects.Obstacles = []string{"taken"}
			}
			p := plan.New(objects, tc.report)
			table.Check(t, tc.reason, []v1alpha1.Phase{tc.first, tc.afterStart},
				[]v1alpha1.Phase{p.Summary(table.XR, false).Phase, p.Summary(table.XR, true).Phase})
		})
	}
}

func TestConditionsThatNoLongerApply(t *testing.T) {
	last := plan.Conditions{{Type: v1alpha1.TypeExposed}, {Type: v1alpha1.TypeUpgrading, True: true}, {Type: "Theirs"}}
	idle := plan.Cause{Reason: v1alpha1.ReasonNotApplicable}
	const always = 3

	table.Check(t, "Ours should be set to the status that says all is well.",
		plan.Conditions{idle.TrueCondition(v1alpha1.TypeExposed), idle.Condition(v1alpha1.TypeUpgrading)},
		plan.New(plan.Objects{}).Conditions(last)[always:])
	table.Check(t, "A partial report should leave them.",
		plan.Conditions{}, plan.New(plan.Objects{}, plan.Report{Partial: true}).Conditions(last)[always:])
}

func TestKeptUntilReady(t *testing.T) {
	for unready, want := range map[string]int{"new": 2, "other": 1} {
		all := map[string]plan.Composed{"new": {Applied: true}, "old": {Applied: true, Until: "new"}}
		p := plan.New(plan.Objects{ByKey: all}, plan.Report{Unready: plan.Keys{unready}})
		table.Check(t, "The old object should go only once the new one is ready.", want, len(p.Objects.ByKey))
	}
}
