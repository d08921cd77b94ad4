package plan_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func TestSummary(t *testing.T) {
	unmet := func(t v1alpha1.ConditionType, c plan.Cause) plan.Report { return c.Report(t) }
	missing := plan.Cause{Reason: v1alpha1.ReasonSourceMissing}
	rolling := plan.Cause{Reason: v1alpha1.ReasonRollingOut}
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
		"Loss":      {reason: "A loss is a fault.", report: unmet(workload, missing), first: "Pending", afterStart: "Degraded"},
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
			objects := plan.Objects{ByKey: map[string]plan.Composed{"k": {Object: &corev1.Service{}, Applied: !tc.unapplied}}}
			if tc.taken {
				objects.Obstacles = []string{"taken"}
			}
			p := plan.New(objects, tc.report)
			table.Check(t, tc.reason, []v1alpha1.Phase{tc.first, tc.afterStart},
				[]v1alpha1.Phase{p.Summary(table.XR, false).Phase, p.Summary(table.XR, true).Phase})
		})
	}
}

func TestVerdict(t *testing.T) {
	unmet := func(t v1alpha1.ConditionType, reason v1alpha1.Reason) plan.Condition {
		return plan.Because(reason, "Of %s.", t).Condition(t)
	}
	noPod := unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonNoReadyPod)
	noDatabase := unmet(v1alpha1.TypeDatabaseReady, v1alpha1.ReasonDatabaseUnavailable)
	awaitsTest := unmet(v1alpha1.TypeCoderSynced, "Testing")

	for name, tc := range map[string]struct {
		reason  string
		objects plan.Objects
		report  plan.Report
		want    string
	}{
		"Ready": {
			reason: "What only informs is no cause while people can work.",
			report: plan.Report{Conditions: plan.Conditions{awaitsTest, unmet(v1alpha1.TypeBackupReady, v1alpha1.ReasonBackupFailed)}},
			want:   "Ready/: ",
		},
		"FirstCause": {
			reason: "Pods wait for their database, whichever is reported first.",
			report: plan.Report{Conditions: plan.Conditions{noPod, noDatabase}},
			want:   "Degraded/DatabaseUnavailable: Of DatabaseReady.",
		},
		"Testing": {
			reason: "An edit of a template keeps Ready waiting through its resource, and only CoderSynced says why.",
			report: plan.Report{Conditions: plan.Conditions{awaitsTest}, Unready: plan.Keys{"k"}},
			want:   "Pending/Testing: Of CoderSynced.",
		},
		"SignOn": {
			reason: "Crossplane's Ready would name no cause for it.",
			report: plan.Report{Conditions: plan.Conditions{unmet(v1alpha1.TypeSignOnReady, v1alpha1.ReasonSignupsUnrestricted)}},
			want:   "Degraded/SignupsUnrestricted: Of SignOnReady.",
		},
		"NameTaken": {
			reason:  "All else waits for the name.",
			objects: plan.Objects{Obstacles: []string{"It is taken."}},
			report:  plan.Report{Conditions: plan.Conditions{noDatabase}},
			want:    "Degraded/NameTaken: It is taken.",
		},
		"ApplyFailed": {
			reason:  "Nothing is mended while Crossplane can't apply an object.",
			objects: plan.Objects{ApplyError: "It is forbidden."},
			report:  plan.Report{Conditions: plan.Conditions{noDatabase}},
			want:    "Degraded/ApplyFailed: It is forbidden.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tc.objects.ByKey = map[string]plan.Composed{"k": {Applied: true}}
			status := plan.New(tc.objects, tc.report).Summary(table.XR, true)
			table.Check(t, tc.reason, tc.want, fmt.Sprintf("%s/%s: %s", status.Phase, status.Reason, status.Message))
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
