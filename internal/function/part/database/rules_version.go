package database

import (
	"cmp"
	"slices"
	"strings"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
)

// These rules keep Coder from migrating a database's schema unless a person has chosen that.

// waitForVersion holds Coder on data that we didn't see being made, since it migrates whatever it starts on. It starts
// only at a version that a person has chosen for that data, never at a default or at that of an earlier database.
func waitForVersion(spec Spec, facts *Facts) []rollout.Constraint {
	if !versionUnknown(spec, facts) || versionChosen(spec, facts) || alreadyLetStart(facts) {
		return nil
	}
	cause := plan.Because(v1alpha1.ReasonVersionUnknown, msgVersionUnknown, facts.Image)
	// A Deployment with no replica may have this image already, so to keep its template is not enough.
	return slices.Concat(rollout.KeepPods.For(cause), rollout.StayDown.For(cause))
}

// versionUnknown reports whether the database may hold data, with no record of the Coder that wrote it.
func versionUnknown(spec Spec, facts *Facts) bool {
	// Until the database or the source of a clone is found, its record may yet turn up. Other rules wait meanwhile.
	awaitsClone := spec.ClonedFrom() != "" && facts.Cluster == nil
	if facts.Missing != "" || awaitsClone {
		return false
	}
	mayHoldData := facts.External || facts.Origin != annotation.OriginNew || facts.Revert != nil
	return mayHoldData && facts.Record.Image == ""
}

// versionChosen takes a Composition's default only with a confirmation, since it wasn't written for this database.
func versionChosen(spec Spec, facts *Facts) bool {
	return spec.Workload.Image != "" && (spec.UserSet("image") || confirmedUpgrade(spec, facts))
}

// alreadyLetStart reports whether pods of this version are starting on the database, or did before they were stopped.
func alreadyLetStart(facts *Facts) bool {
	coder := facts.Workload
	return templateHasVersion(facts) && (coder.State == rollout.ScaledUp || coder.LastImage != "")
}

// templateHasVersion reports whether the pod template in the cluster has the wanted version on this database.
func templateHasVersion(facts *Facts) bool {
	return facts.InUse() && names.SameCoder(facts.Workload.CurrentImage, facts.Image)
}

// Migrates reports whether the wanted pod would be the first of its version on a database that another has used, and
// can still be held back. Once the template has the version, the old pods are gone or going, and to hold the next
// template would only keep a correction from the new ones.
func (f *Facts) Migrates() bool { return f.Upgrading() && !templateHasVersion(f) }

// AwaitedConfirmation returns why an upgrade of Coder waits for a person's word, if it does. The same annotation
// answers both causes.
func AwaitedConfirmation(spec Spec, facts *Facts) *plan.Cause {
	if !facts.Migrates() {
		return nil
	}
	return cmp.Or(awaitedApproval(spec, facts), unconfirmedUpgrade(spec, facts))
}

// awaitedApproval lets a person pick the hour. So the platform team's confirmation for the fleet doesn't count.
func awaitedApproval(spec Spec, facts *Facts) *plan.Cause {
	if !spec.ManualApproval || namesImage(facts.ConfirmedUpgrade, facts.Image) {
		return nil
	}
	target := cmp.Or(names.CoderVersion(facts.Image), facts.Image)
	cause := plan.Because(v1alpha1.ReasonAwaitingApproval, msgAwaitingApproval, target, v1alpha1.AnnotationConfirmUpgrade)
	if !backsUp(spec, facts) {
		cause.Message += msgNoBackupTaken
	}
	return cause
}

// unconfirmedUpgrade holds an upgrade with no backup until a person agrees, since a migration can't be undone.
func unconfirmedUpgrade(spec Spec, facts *Facts) *plan.Cause {
	if backsUp(spec, facts) || confirmedUpgrade(spec, facts) {
		return nil
	}
	// The annotation that allows a downgrade names the version too.
	version := names.CoderVersion(facts.Image)
	if facts.mayGoBackTo(version) {
		return nil
	}
	message := msgUnconfirmed
	if facts.External {
		message = msgUnconfirmedExternal
	}
	target := cmp.Or(version, facts.Image)
	const key = v1alpha1.AnnotationConfirmUpgrade
	return plan.Because(v1alpha1.ReasonUpgradeUnconfirmed, message, target, key, facts.Record.Image)
}

// backsUp reports whether a backup is taken before an upgrade. A default one doesn't reach a database of the user's.
func backsUp(spec Spec, facts *Facts) bool { return facts.ID.Composed() && spec.Backup != nil }

// confirmedUpgrade reports whether the user or the platform team has named the version that is to run.
func confirmedUpgrade(spec Spec, facts *Facts) bool {
	if spec.FleetConfirmation == input.AnyUpgrade {
		return true
	}
	return namesImage(facts.ConfirmedUpgrade, facts.Image) || namesImage(spec.FleetConfirmation, facts.Image)
}

// namesImage reports whether a confirmation is an image itself, or its version with or without the v.
func namesImage(confirmation, image string) bool {
	return confirmation == image || "v"+strings.TrimPrefix(confirmation, "v") == names.CoderVersion(image)
}
