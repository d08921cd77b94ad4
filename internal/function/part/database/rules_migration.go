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

// Coder migrates whatever it starts on. So on data that we didn't see being made, it starts only at a version that a
// person has chosen for that data, and never at a default or at the version of an earlier database.
func waitForVersion(s Spec, f *Facts) []rollout.Constraint {
	if !versionUnknown(s, f) || versionChosen(s, f) || alreadyLetStart(f) {
		return nil
	}
	cause := plan.Because(v1alpha1.ReasonVersionUnknown, msgVersionUnknown, f.Image)
	// A Deployment with no replica may have this image already, so to keep its template is not enough.
	return slices.Concat(rollout.KeepPods.For(cause), rollout.StayDown.For(cause))
}

// versionUnknown reports whether the database may hold data, with no record of the Coder that wrote it.
func versionUnknown(s Spec, f *Facts) bool {
	// Until the database or the source of a clone is found, its record may yet turn up. Other rules wait meanwhile.
	if f.Missing != "" || s.ClonedFrom() != "" && f.Cluster == nil {
		return false
	}
	mayHoldData := f.External || f.Origin != annotation.OriginNew
	return mayHoldData && f.Record.Image == ""
}

// versionChosen takes a Composition's default only with a confirmation, since it wasn't written for this database.
func versionChosen(s Spec, f *Facts) bool {
	return s.Workload.Image != "" && (s.UserSet("image") || confirmedUpgrade(s, f))
}

// alreadyLetStart reports whether pods of this version are starting on the database, or did before they were stopped.
func alreadyLetStart(f *Facts) bool {
	w := f.Workload
	return templateHasVersion(f) && (w.State == rollout.ScaledUp || w.LastImage != "")
}

// templateHasVersion reports whether the pod template in the cluster has the wanted version on this database.
func templateHasVersion(f *Facts) bool {
	return f.InUse() && names.SameCoder(f.Workload.CurrentImage, f.Image)
}

// An upgrade with no backup waits for a person's word, since a migration can't be undone.
func waitForUpgradeConfirmation(s Spec, f *Facts) []rollout.Constraint {
	return rollout.KeepPods.For(UnconfirmedUpgrade(s, f))
}

// UnconfirmedUpgrade returns why an upgrade of Coder waits for a confirmation, if it does.
func UnconfirmedUpgrade(s Spec, f *Facts) *plan.Cause {
	if !f.Upgrading() || backsUp(s, f) || confirmedUpgrade(s, f) {
		return nil
	}
	// The old pods are gone or going, so to hold the template now would only keep a correction from the new ones.
	if templateHasVersion(f) {
		return nil
	}
	// The annotation that allows a downgrade names the version too.
	version := names.CoderVersion(f.Image)
	if f.mayGoBackTo(version) {
		return nil
	}
	message := msgUnconfirmed
	if f.External {
		message = msgUnconfirmedExternal
	}
	const key = v1alpha1.AnnotationConfirmUpgrade
	return plan.Because(v1alpha1.ReasonUpgradeUnconfirmed, message, cmp.Or(version, f.Image), key, f.Record.Image)
}

// backsUp reports whether a backup is taken before an upgrade. A default one doesn't reach a database of the user's.
func backsUp(s Spec, f *Facts) bool { return f.ID.Composed() && s.Backup != nil }

// confirmedUpgrade reports whether the user or the platform team has named the version that is to run.
func confirmedUpgrade(s Spec, f *Facts) bool {
	if s.FleetConfirmation == input.AnyUpgrade {
		return true
	}
	return namesImage(f.ConfirmedUpgrade, f.Image) || namesImage(s.FleetConfirmation, f.Image)
}

// namesImage reports whether a confirmation is an image itself, or its version with or without the v.
func namesImage(confirmation, image string) bool {
	return confirmation == image || "v"+strings.TrimPrefix(confirmation, "v") == names.CoderVersion(image)
}
