package consequence

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/edit"
)

// typeReady is Crossplane's condition.
const typeReady = "Ready"

// readiness returns the first fault that the edit brings. Those that follow mostly repeat it. The verdict in the status
// would not do, since it may name a fault that was there before, and so hide the edit's own.
func readiness(e edit.Edit) []edit.Consequence {
	if meta.IsStatusConditionTrue(conditionsOf(e.After), typeReady) {
		return nil
	}
	changed := changedConditions(e)
	i := slices.IndexFunc(changed, isFault)
	if i < 0 {
		return nil
	}
	fault := changed[i]

	switch v1alpha1.Reason(fault.Reason) {
	case v1alpha1.ReasonUpgradeUnconfirmed:
		return []edit.Consequence{edit.NeedsConfirmation.Saying(msgConfirm, fault.Message)}
	case v1alpha1.ReasonDatabaseChanged, v1alpha1.ReasonDatabaseVanished:
		confirm := edit.NeedsConfirmation.Saying(msgConfirm, fault.Message)
		// An upgrade is confirmed by its version, but a move by a code that only the real database gives.
		if e.MadeUpCluster {
			confirm.Message += msgMadeUpCode
		}
		return []edit.Consequence{confirm}
	}
	return []edit.Consequence{edit.NotReady.Saying(msgNotReady, fault.Message)}
}

// isFault reports whether a condition names something that keeps the composite from Ready against the user's wish.
func isFault(condition metav1.Condition) bool {
	if condition.Status != metav1.ConditionFalse || condition.Message == "" {
		return false
	}
	// Ready only lists resources, and a verification always lags behind its backup.
	if condition.Type == typeReady || condition.Type == string(v1alpha1.TypeBackupVerified) {
		return false
	}
	// Workspaces that don't match the cluster leave Ready alone.
	if condition.Type == string(v1alpha1.TypeWorkspacesMatch) {
		return false
	}
	reason := v1alpha1.Reason(condition.Reason)
	return reason != v1alpha1.ReasonSuspended && reason != v1alpha1.ReasonScaledToZero
}

// advice returns the function's warnings, if the edit changes them.
func advice(e edit.Edit) []edit.Consequence {
	warnings := meta.FindStatusCondition(changedConditions(e), string(v1alpha1.TypeWarnings))
	if warnings == nil || warnings.Status != metav1.ConditionTrue {
		return nil
	}
	// What the composite is warned of already would bury what the edit brings.
	message := warnings.Message
	if earlier := meta.FindStatusCondition(conditionsOf(e.Before), warnings.Type); earlier != nil {
		message = strings.TrimSpace(strings.Replace(message, earlier.Message, "", 1))
	}
	if message == "" {
		return nil
	}
	return []edit.Consequence{edit.Warns.Saying(msgWarns, message)}
}

// changedConditions returns those that the edit leaves otherwise than they were.
func changedConditions(e edit.Edit) []metav1.Condition {
	before := conditionsOf(e.Before)
	return slices.DeleteFunc(conditionsOf(e.After), func(after metav1.Condition) bool {
		old := meta.FindStatusCondition(before, after.Type)
		return old != nil && old.Status == after.Status && old.Message == after.Message
	})
}
