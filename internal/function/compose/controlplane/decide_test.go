package controlplane

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/test/table"
)

func specOf(t *testing.T, text string) Spec {
	t.Helper()
	return newSpec(request{Composite: table.XR, Spec: table.Parse[v1alpha1.CoderControlPlaneSpec](t, text)})
}

// serving returns the facts of a Coder that serves and has no initializer, after a change if there is one.
func serving(change func(*Facts)) *Facts {
	w := &workload.Facts{State: rollout.ScaledUp, Serving: true}
	f := &Facts{
		workload: w, exposure: &exposure.Facts{Workload: w}, initializers: map[string]initializerFacts{},
		database: &database.Facts{Workload: w, ID: "cluster-a", Previous: "cluster-a"},
	}
	if change != nil {
		change(f)
	}
	return f
}

func TestRules(t *testing.T) {
	stopping := func(f *Facts) { f.workload.Pods = []workload.Pod{{Deleted: true, Alive: true}} }
	resumed := func(f *Facts) { stopping(f); f.workload.State = rollout.ScaledDown }
	const entra = "oidc: {issuerURL: 'https://login.microsoftonline.com/a-tenant/v2.0'}"
	upgrade := func(f *Facts) {
		f.database.Record.Image = "coder:v2.30.0"
		f.database.Image = "coder:v2.34.18"
	}
	podOf := func(image string) func(*Facts) {
		return func(f *Facts) {
			f.database.Image, f.workload.Pods = "coder:v2.34.18", []workload.Pod{{Alive: true, Image: image}}
		}
	}
	for reason, tc := range map[string]struct {
		rule   rule
		spec   string
		change func(*Facts)
		want   string
	}{
		"a suspended Coder stops":        {stopWhileSuspended, "suspended: true", nil, "Stop/Suspended"},
		"and no other":                   {stopWhileSuspended, "suspended: false", nil, "none"},
		"a start waits for earlier pods": {waitForEarlierPods, "", resumed, "StayDown/Waiting"},
		"a rollout does not":             {waitForEarlierPods, "", stopping, "none"},
		"an upgrade must not lock out":   {waitForEmailVerification, entra, upgrade, "KeepPods/EmailUnverified"},
		"other edits go on":              {waitForEmailVerification, entra, nil, "none"},
		"an edit is a rolling update":    {recreateOnRequest, "", nil, "none"},
		"unless the spec says otherwise": {recreateOnRequest, "rollout: {strategy: Recreate}", nil, "Recreate"},
		"or another version may start":   {recreateBesideOtherVersion, "", podOf("coder:v2.35.2"), "Recreate"},
		"which another registry is not":  {recreateBesideOtherVersion, "", podOf("mirror/coder:v2.34.18"), "none"},
	} {
		table.Check(t, reason, tc.want, table.Constraints(tc.rule(specOf(t, tc.spec), serving(tc.change))))
	}
}

func TestDecideInitializers(t *testing.T) {
	s := specOf(t, "{bootstrap: {adminUsers: [{username: A}]}, licenseSecretRef: {name: l}, templates: [{name: t}]}")
	access := func(f *Facts) { f.initializers[keyOperator] = initializerFacts{initialized: true} }
	const rest = "license admin/a template/t"
	for reason, tc := range map[string]struct {
		change         func(*Facts)
		built, pending string
	}{
		"operator access comes first": {nil, "OperatorAccess", "operator-access " + rest},
		"once Coder serves":           {func(f *Facts) { f.workload.Serving = false }, "none", "operator-access " + rest},
		"behind our own Service":      {func(f *Facts) { f.exposure.ServiceTaken = true }, "none", "operator-access " + rest},
		"and that of other data is gone": {
			func(f *Facts) { f.workload.Keys = plan.Keys{keyOperator} }, "none", "operator-access " + rest,
		},
		"the rest follows": {access, "OperatorAccess License User Template", rest},
		"a copy gets no template": {
			func(f *Facts) { access(f); f.database.Origin = annotation.OriginCopy },
			"OperatorAccess License User", "license admin/a",
		},
		"an active template is done": {
			func(f *Facts) { access(f); f.initializers[keyTemplate+"t"] = initializerFacts{active: true} },
			"OperatorAccess License User Template", "license admin/a",
		},
		"who left the list is demoted": {
			func(f *Facts) {
				f.workload.Keys, f.initializers[keyAdmin+"b"] = plan.Keys{keyAdmin + "b"}, initializerFacts{user: &provider.User{}}
			},
			"OperatorAccess User", "operator-access " + rest,
		},
	} {
		f := serving(tc.change)
		steps := decideInitializers(s, f, f.exposure.ServiceTaken)
		var built []plan.Desired
		for _, step := range steps {
			built = append(built, step.desired)
		}
		table.Check(t, reason, []string{tc.built, tc.pending}, []string{table.Kinds(built), strings.Join(pending(steps), " ")})
	}
}

func TestUpgrading(t *testing.T) {
	const stopping, migrating = v1alpha1.ReasonStoppingOldVersion, v1alpha1.ReasonMigrating
	for reason, tc := range map[string]struct {
		last                   v1alpha1.Reason
		shown, started, wanted string
		ready                  bool
		want                   v1alpha1.Reason
	}{
		"an edit of the image begins it":  {"", "old", "old", "new", false, stopping},
		"a new pod migrates":              {stopping, "old", "new", "new", false, migrating},
		"for as long as it takes":         {migrating, "new", "new", "new", false, migrating},
		"until it is ready":               {migrating, "new", "new", "new", true, "none"},
		"one that is called off is over":  {stopping, "old", "old", "old", false, "none"},
		"an ordinary rollout is none":     {"", "old", "old", "old", false, "none"},
		"a further edit begins it afresh": {migrating, "new", "new", "newer", false, stopping},
	} {
		f := serving(nil)
		f.lastUpgrading.Reason, f.last.Image, f.workload.LastImage = tc.last, tc.shown, tc.started
		f.database.Record.Image, f.database.Image, f.database.ConfirmedUpgrade = tc.started, tc.wanted, tc.wanted
		nothingKept := &Decision{rolloutDecision: rolloutDecision{workload: &workload.Decision{}}}
		got := upgradingCondition(specOf(t, ""), f, nothingKept, tc.ready).Get(v1alpha1.TypeUpgrading).Reason
		table.Check(t, reason, tc.want, cmp.Or(got, "none"))
	}
}

func TestAnyRuleMayFreeze(t *testing.T) {
	all := rules
	t.Cleanup(func() { rules = all })
	rules = append(slices.Clone(all), func(Spec, *Facts) []rollout.Constraint { return rollout.Freeze.If(true, "Why", "") })

	s := specOf(t, "{bootstrap: {}, suspended: true}")
	d, err := decide(s, serving(func(f *Facts) {
		f.database.External, f.workload.Keys = true, plan.Keys{coderpod.DeploymentKey, "other", "coder-preflight-a"}
		f.successor = &successor.Facts{Workload: f.workload}
	}))
	if err != nil {
		t.Fatal(err)
	}
	table.Check(t, "All but a preflight should stay, and another rule should still stop the pods.",
		"keep:database keep:recovery-store keep:database-record keep:deployment keep:other Deployment",
		table.Kinds(build(s, d)))
}
