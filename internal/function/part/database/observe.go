package database

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/prose"
)

// Facts are what is known of the database that the spec points to.
type Facts struct {
	Workload *workload.Facts

	// ID is that of this database, and Previous that of the one that Coder was last let start on.
	ID, Previous annotation.DatabaseID
	// Alias is the ID that it would get today, if that is another.
	Alias annotation.DatabaseID
	// External is true if it is the user's own, and URLField names the field if they give it as a variable.
	External bool
	URLField string
	// Missing names the Secret or ConfigMap that should say which database it is.
	Missing string
	// Confirmation, ConfirmedUpgrade and AllowedDowngrade are the user's annotations.
	Confirmation, ConfirmedUpgrade, AllowedDowngrade string

	Record Record
	// Image is that of the Coder that is to run on it.
	Image string

	// Cluster is nil unless it is ours or may become so. Source is the one to clone while it is nil.
	Cluster, Source *cnpg.Cluster
	Existing        plan.Existing
	Origin          annotation.DataOrigin
	// ServerName is the folder that the Cluster archives to, and Hibernation is on, off or "".
	ServerName, Hibernation string
	// Duplicated is true if the Cluster was made from a copy of another's manifest, and so has that one's folder.
	Duplicated bool
	// NextPostgres is the major version that the spec asks for, if the Cluster has a lower one.
	NextPostgres string
	// Pods are the Cluster's. They are listed only while it doesn't serve, an edit takes effect, or a backup is due.
	Pods []*cnpg.Pod
	// MissingAuthorities are the certificates that its object stores name, and that no Secret holds.
	MissingAuthorities []string
	// LastReason is that of DatabaseReady in the last pass.
	LastReason v1alpha1.Reason

	EditFacts
	BackupFacts
	RecoveryFacts
	VerificationFacts
}

// A Record holds what belongs to the data, and so lives as long as it does.
type Record struct {
	// Image is the one that last started on the database, and Version the highest that has.
	Image, Version string
	// SpentDowngrade is the AllowedDowngrade, once that version has started.
	SpentDowngrade string
	// Changes counts how often another image has started.
	Changes int
	// Bootstrapped is true once all initializers have completed on it.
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

// Observe gathers the facts of a database, and returns the Spec that it is to follow: with its names, and without an
// edit that has yet to pass its trial. last is from the composite's status, for when the Deployment is gone.
func Observe(o *observed.State, s Spec, w *workload.Facts, last *v1alpha1.DatabaseStatus) (Spec, *Facts) {
	status := ptr.Deref(last, v1alpha1.DatabaseStatus{})
	f := &Facts{
		Workload:         w,
		BackupFacts:      BackupFacts{LastUpgradeBackup: status.UpgradeBackup},
		Previous:         previousID(o, w, status),
		LastReason:       o.Conditions.Get(v1alpha1.TypeDatabaseReady).Reason,
		Confirmation:     o.Annotations[v1alpha1.AnnotationConfirmDatabase],
		ConfirmedUpgrade: o.Annotations[v1alpha1.AnnotationConfirmUpgrade],
		AllowedDowngrade: semver.Canonical("v" + strings.TrimPrefix(o.Annotations[v1alpha1.AnnotationAllowDowngrade], "v")),
	}
	url, given := w.Env.Given(env.DatabaseURL)
	f.External, f.URLField = given || s.External != nil, url.Field
	if !f.External {
		s.cluster = observeName(o, s.Workload.Composite.Name, s.backupRef() != "")
		s.source = observeName(o, s.ClonedFrom(), false)
	}
	if !given {
		maps.Copy(w.Sources, workload.ObserveSources(o, s.Secret()))
		f.URLField, url = "", env.Value{Text: w.Sources.Read(s.Secret())[s.Secret().Key]}
		if url.Text == "" { // With an empty URL Coder would start a database of its own inside the pod.
			url.Missing = s.Secret().String()
		}
	}

	switch unreadable := w.Env.Unreadable(); {
	case f.External && url.Missing != "":
		f.Missing, f.ID, f.Origin = url.Missing, f.Previous, origin(s, nil)
	case f.External:
		f.observeExternal(o, s, url.Text)
	case len(unreadable) > 0:
		f.Missing, f.ID, f.Origin = fmt.Sprintf(msgMayNameDatabase, prose.List(unreadable)), f.Previous, origin(s, nil)
	default:
		s = f.observeCluster(o, s)
		if f.Cluster != nil && w.Foreign && f.Previous == externalID(url.Text) {
			f.Previous = f.ID // The pods are adopted with the Cluster that they run on.
		}
	}
	f.recordStart()
	f.Image = cmp.Or(s.Workload.Image, f.Record.Image, w.LastImage, w.DefaultImage())
	if f.Missing == "" && !f.External && s.Backup != nil {
		f.observeBackups(o, s)
	}
	if f.Schedule != nil && s.verifies() {
		f.observeVerification(o, s)
	}
	s = f.holdWithMajorVersion(s)
	outage := f.Cluster != nil && f.InUse() && !f.Cluster.Serves()
	if outage || f.backupDue(s) || f.restartsOrMay(s) {
		f.Pods = observed.List(o, cnpg.Pods, cnpg.LabelCluster, s.name())
	}
	return s, f
}

// observeName returns that of a control plane's Cluster. A long name has two forms, and the one that exists counts.
func observeName(o *observed.State, controlPlane string, fromBackup bool) string {
	usual, restored := names.Cluster(controlPlane), names.RestoredCluster(controlPlane)
	exists := func(name string) bool { return observed.Get(o, cnpg.Clusters, name) != nil }
	if usual == restored || exists(usual) || !exists(restored) && !fromBackup {
		return usual
	}
	return restored
}

func previousID(o *observed.State, w *workload.Facts, last v1alpha1.DatabaseStatus) annotation.DatabaseID {
	if w.Foreign && w.Database == "" {
		if url, given := workload.ObserveCurrentEnv(o, w).Given(env.DatabaseURL); given && url.Missing == "" {
			return externalID(url.Text)
		} else if w.Adopted {
			return elsewhere
		}
	}
	if w.EverUnpaused() && w.Database != "" {
		return w.Database
	}
	return annotation.DatabaseID(last.ID)
}

// observeExternal keeps the ID that is stored for a database, since another would roll the pods.
func (f *Facts) observeExternal(o *observed.State, s Spec, url string) {
	m, _ := observed.Ours(o, k8s.ConfigMaps, s.recordName())
	m = cmp.Or(m, &corev1.ConfigMap{})
	stored := annotation.Database.Read(m)
	// One for another ID is left over: the field manager of an earlier claim can keep it from going.
	alias, aliased := strings.CutPrefix(annotation.DatabaseAlias.Read(m), string(stored)+"=")

	f.ID = externalID(url)
	switch earlier := patternID(url); {
	case aliased && alias == string(f.ID):
		f.ID, f.Alias = stored, f.ID
	case !aliased && earlier != f.ID && earlier == cmp.Or(stored, f.Previous):
		f.ID, f.Alias = earlier, f.ID
	}
	if f.Alias != "" && f.Previous == f.Alias { // Pods that are being adopted have no stored ID.
		f.Previous = f.ID
	}
	if stored == f.ID {
		f.Record = readRecord(m)
	}
}

func (f *Facts) observeCluster(o *observed.State, s Spec) Spec {
	f.Cluster, f.Existing = observed.Ours(o, cnpg.Clusters, s.name())
	f.ID, f.Origin = clusterID(f.Cluster), origin(s, f.Cluster)
	s = f.observeEdit(o, s)
	if c := f.Cluster; c != nil {
		f.ServerName, f.Hibernation = annotation.ServerName.Read(c), c.Annotations[cnpg.AnnotationHibernation]
		madeFor := annotation.Database.Read(c)
		f.Duplicated = f.ServerName != "" && madeFor != "" && !madeFor.Is(f.ID)
		current, next := majorOf(c.Spec.ImageName), majorOf(s.ImageName)
		if current != "" && semver.Compare("v"+next, "v"+current) > 0 {
			f.NextPostgres = next
		}
	} else if s.ClonedFrom() != "" {
		f.Source = observed.Get(o, cnpg.Clusters, s.source)
	}
	if c := cmp.Or(f.Cluster, f.Source); c != nil {
		f.Record = readRecord(c)
	}
	f.observeRecovery(o, s)
	f.observeAuthorities(o, s)
	return s
}

// origin follows the Cluster once it exists, so that removing spec.database.recovery promotes nothing.
func origin(s Spec, c *cnpg.Cluster) annotation.DataOrigin {
	origin := annotation.OriginNew
	switch {
	case c == nil && s.Recovery != nil:
		origin = annotation.OriginCopy
	case c == nil:
	case annotation.Origin.Read(c) != "":
		origin = annotation.Origin.Read(c)
	case annotation.SpecHash.Read(c) == "" && s.Workload.Composite.Adopt:
		origin = annotation.OriginAdopted
	}
	if origin == annotation.OriginCopy && s.Recovery != nil && ptr.Deref(s.Recovery.Promote, false) {
		return annotation.OriginPromoted
	}
	return origin
}

func readRecord(o metav1.Object) Record {
	return Record{
		Image: annotation.LastImage.Read(o), Version: annotation.HighestVersion.Read(o),
		Changes: annotation.ImageChanges.Read(o), Bootstrapped: annotation.Bootstrapped.Read(o),
		SpentDowngrade: annotation.SpentDowngrade.Read(o),
	}
}

// recordStart brings the stored Record up to date with what the pods show.
func (f *Facts) recordStart() {
	r, image := &f.Record, f.Workload.StartedImage
	if r.SpentDowngrade != "" && r.SpentDowngrade != f.AllowedDowngrade {
		r.SpentDowngrade = "none" // Leaving it out would not remove it while an earlier claim's field manager has it.
	}
	if image == "" || !f.InUse() {
		return
	}
	if r.Image != "" && r.Image != image {
		r.Changes++
	}
	r.Image = image
	if v := names.CoderVersion(image); f.mayGoBackTo(v) {
		r.Version, r.SpentDowngrade = v, v
	} else if semver.Compare(v, r.Version) > 0 {
		r.Version = v
	}
}

// mayGoBackTo reports whether the user's annotation names a version, and has not been used yet.
func (f *Facts) mayGoBackTo(version string) bool {
	return version != "" && version == f.AllowedDowngrade && version != f.Record.SpentDowngrade
}
