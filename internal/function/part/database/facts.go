package database

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// Facts are what is known of the database that the spec points to. Nothing changes them once Observe has returned.
type Facts struct {
	Workload *workload.Facts

	// ID identifies this database, and Previous the one that Coder was last let start on.
	ID, Previous annotation.DatabaseID
	// ParsedID is what externalID makes of the URL, if ID is a different one that an earlier release has stored.
	ParsedID annotation.DatabaseID
	// External is true if the database is the user's own. URLField names the field in which they give its URL as a
	// variable, if they do.
	External bool
	URLField string
	// Missing names the Secret or ConfigMap that should say which database it is, while that can't be read.
	Missing string
	// Confirmation, ConfirmedUpgrade and AllowedDowngrade are the values of the user's annotations.
	Confirmation, ConfirmedUpgrade, AllowedDowngrade string
	// LastReason is the reason that DatabaseReady had in the last pass.
	LastReason v1alpha1.Reason
	// LastUpgradeBackup is the backup before an upgrade that the status shows.
	LastUpgradeBackup *v1alpha1.BackupStatus

	Record Record
	// Image is the image of Coder that is to run on the database.
	Image string
	// Origin says where the data came from.
	Origin annotation.DataOrigin

	// Cluster is nil unless it is ours or may become so. Existing says why not, if its name is someone else's.
	Cluster  *cnpg.Cluster
	Existing plan.Existing
	// Source is the Cluster to clone, or to go back from. It is looked up only until ours exists.
	Source *cnpg.Cluster
	// ServerName is the folder that the Cluster archives to.
	ServerName string
	// Hibernation is the value of CloudNativePG's annotation on the Cluster: on, off or "".
	Hibernation string
	// Duplicated is true if the Cluster was made from a copy of another's manifest, and so has that one's folder.
	Duplicated bool
	// NextPostgres is the major version that the spec asks for, if the Cluster has a lower one.
	NextPostgres string
	// Pods are the Cluster's. They are listed only while a rule needs them: see needsPods.
	Pods []*cnpg.Pod
	// MissingAuthorities are the CA certificates that its object stores name, and that no Secret holds.
	MissingAuthorities []string

	EditFacts
	BackupFacts
	RecoveryFacts
	RevertFacts
	VerificationFacts
}

// A Record holds what belongs to the data, and so lives as long as it does. It is stored in annotations of the Cluster,
// or of a ConfigMap that stands for an external database.
type Record struct {
	// Image is the image of Coder that last started on the database, and Version the highest version that has.
	Image, Version string
	// SpentDowngrade is the AllowedDowngrade, once that version has started. The annotation then allows nothing more.
	SpentDowngrade string
	// Changes counts how often another image has started.
	Changes int
	// Bootstrapped is true once all initializers have completed on the database.
	Bootstrapped bool
}

// InUse reports whether the pod template in the cluster points at this database.
func (f *Facts) InUse() bool { return f.Workload.EverUnpaused() && f.Previous.Is(f.ID) }

// Copy reports whether the data is another control plane's, and has not been promoted.
func (f *Facts) Copy() bool { return f.Origin == annotation.OriginCopy }

// Upgrading reports whether the Image is of another version than the last, and has yet to start.
func (f *Facts) Upgrading() bool {
	return f.Record.Image != "" && !names.SameCoder(f.Record.Image, f.Image)
}

// composed reports whether the database is known to be a Cluster of ours, be it one that has yet to be made.
func (f *Facts) composed() bool { return !f.External && f.Missing == "" }

// deleting reports whether someone has asked for the Cluster's deletion.
func (f *Facts) deleting() bool { return f.Cluster != nil && f.Cluster.DeletionTimestamp != nil }

// mayGoBackTo reports whether the user's annotation names a version, and has not been used yet.
func (f *Facts) mayGoBackTo(version string) bool {
	return version != "" && version == f.AllowedDowngrade && version != f.Record.SpentDowngrade
}

// runningImage returns the image of PostgreSQL that the instances have.
func (f *Facts) runningImage() string {
	return cmp.Or(f.Cluster.Status.Image, f.Cluster.Spec.ImageName)
}
