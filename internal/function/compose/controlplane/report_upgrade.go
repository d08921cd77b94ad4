package controlplane

import (
	"cmp"
	"fmt"
	"time"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// An upgradeStep says how far an edit of Coder's version has come.
type upgradeStep int

const (
	// upgradeNone means that the wanted version is the one that last started, and has been ready since.
	upgradeNone upgradeStep = iota
	// upgradePreparing means that the new version has yet to start, so the upgrade can still be called off.
	upgradePreparing
	// upgradeMigrating means that it has started, and has yet to be ready.
	upgradeMigrating
)

// upgradeStepOf returns the step that the facts show. rolledOut is true once the pods run the spec and are ready.
func upgradeStepOf(facts *Facts, rolledOut bool) upgradeStep {
	data := facts.database
	if data.Upgrading() {
		return upgradePreparing
	}
	// Once the new version has started, only the last condition tells its migration from an ordinary rollout.
	stillMigrating := facts.lastUpgrading.Reason == v1alpha1.ReasonMigrating && data.Record.Image == data.Image
	if !rolledOut && (newVersionJustStarted(facts) || stillMigrating) {
		return upgradeMigrating
	}
	return upgradeNone
}

// newVersionJustStarted reports whether the new version has started since the last pass, rather than been called off.
func newVersionJustStarted(facts *Facts) bool {
	if facts.lastUpgrading.Reason != v1alpha1.ReasonStoppingOldVersion {
		return false
	}
	started := facts.workload.LastImage
	return started != "" && started != facts.last.Image
}

// upgradingCondition returns Upgrading, which is true from the edit of the version until the new one is ready.
func upgradingCondition(spec Spec, facts *Facts, decision *Decision, rolledOut bool) plan.Conditions {
	step := upgradeStepOf(facts, rolledOut)
	if step == upgradeNone || spec.suspended() {
		return nil
	}
	cause := migrating(facts.database.Image)
	if step == upgradePreparing {
		stopping := plan.Because(v1alpha1.ReasonStoppingOldVersion, msgStoppingOld, facts.database.Image)
		cause = cmp.Or(whyPodsAreKept(decision), stopping)
	}
	upgrading := cause.TrueCondition(v1alpha1.TypeUpgrading)
	upgrading.Message += expectedDowntime(decision.successor.Rehearsed)
	return plan.Conditions{upgrading}
}

// expectedDowntime returns the sentence that says what a rehearsal has shown, or "" if none has passed.
func expectedDowntime(rehearsed *v1alpha1.RehearsalStatus) string {
	switch {
	case rehearsed == nil:
		return ""
	case !rehearsed.CopiedData:
		return msgRehearsedEmpty
	}
	migration := time.Duration(rehearsed.MigrationMilliseconds) * time.Millisecond
	return fmt.Sprintf(msgRehearsed, migration)
}

// whyPodsAreKept returns why the Deployment doesn't get the new pod template, if it doesn't.
func whyPodsAreKept(decision *Decision) *plan.Cause {
	if decision.workload.Rollout.Effect == rollout.KeepPods {
		return decision.workload.Rollout.Cause
	}
	return decision.successor.Cause
}

func migrating(image string) *plan.Cause {
	return plan.Because(v1alpha1.ReasonMigrating, msgMigrating, image)
}
