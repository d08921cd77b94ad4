package database

import (
	"cmp"
	"fmt"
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
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podreport"
	"github.com/coderplane/coderplane/internal/prose"
)

// Observe gathers the facts of the database of a Spec that Locate has returned. last is from the composite's status,
// which remembers the database even if the Deployment is gone.
//
// It also returns the Spec that the later stages are to follow. That has the Cluster's present settings in place of an
// edit that must wait for its trial, or for an upgrade of PostgreSQL.
func Observe(state *observed.State, spec Spec, coder *workload.Facts, last *v1alpha1.DatabaseStatus) (Spec, *Facts) {
	status := ptr.Deref(last, v1alpha1.DatabaseStatus{})
	address, isVariable := connectionURL(spec, coder)
	allowedDowngrade := strings.TrimPrefix(state.Annotations[v1alpha1.AnnotationAllowDowngrade], "v")
	facts := &Facts{
		Workload:          coder,
		Previous:          previousID(state, coder, status),
		External:          isVariable || spec.External != nil,
		URLField:          address.Field,
		Confirmation:      state.Annotations[v1alpha1.AnnotationConfirmDatabase],
		ConfirmedUpgrade:  state.Annotations[v1alpha1.AnnotationConfirmUpgrade],
		AllowedDowngrade:  semver.Canonical("v" + allowedDowngrade),
		LastReason:        state.Conditions.Get(v1alpha1.TypeDatabaseReady).Reason,
		LastUpgradeBackup: status.UpgradeBackup,
	}
	facts.Missing = missingSource(facts.External, address, coder.Env)

	switch {
	case facts.Missing != "":
		// Until the source can be read, the database is taken to be the one that it was.
		facts.ID = facts.Previous
		facts.Origin = origin(spec, nil)
	case facts.External:
		observeExternal(state, spec, address.Text, facts)
	default:
		spec = observeComposed(state, spec, address.Text, status, facts)
	}
	facts.Record = updatedRecord(facts)
	facts.Image = cmp.Or(spec.Workload.Image, facts.Record.Image, coder.LastImage, coder.DefaultImage())

	// Which backup is due depends on the Image, and whether a major version waits depends on that backup.
	if facts.composed() && spec.Backup != nil {
		facts.BackupFacts = observeBackups(state, spec, facts)
	}
	// A verification starts the pod that serves, which may be of another version than a Cluster that Coder is going to.
	if facts.Schedule != nil && spec.verifies() && !facts.GoingBack() {
		facts.VerificationFacts = observeVerification(state, spec, coder, facts.BackupFacts)
	}
	spec = holdWithMajorVersion(spec, facts)
	if needsPods(spec, facts) {
		facts.Pods = observed.Pods[cnpg.Pod](state, podreport.LabelCluster, spec.name())
	}
	return spec, facts
}

// connectionURL returns the URL that Coder would get, and whether the user gives it as a variable.
func connectionURL(spec Spec, coder *workload.Facts) (address env.Value, isVariable bool) {
	if variable, given := coder.Env.Given(env.DatabaseURL); given {
		return variable, true
	}
	secret := spec.Secret()
	text := coder.Sources.Read(secret)[secret.Key]
	// An empty URL counts as missing, since Coder would start a database of its own inside the pod.
	if text == "" {
		return env.Value{Missing: secret.String()}, false
	}
	return env.Value{Text: text}, false
}

// missingSource names the Secret or ConfigMap without which it can't be told which database Coder would use.
func missingSource(external bool, address env.Value, user env.User) string {
	if external {
		return address.Missing
	}
	// An envFrom source may set any variable, and so may turn out to name an external database.
	if unreadable := user.Unreadable(); len(unreadable) > 0 {
		return fmt.Sprintf(msgMayNameDatabase, prose.List(unreadable))
	}
	return ""
}

// previousID returns the ID of the database that Coder was last let start on, or "" if there is none.
func previousID(state *observed.State, coder *workload.Facts, last v1alpha1.DatabaseStatus) annotation.DatabaseID {
	// Someone else's pod template lacks our annotation, so only its URL can tell.
	if coder.Foreign && coder.Database == "" {
		address, given := workload.ObserveCurrentEnv(state, coder).Given(env.DatabaseURL)
		if given && address.Missing == "" {
			return externalID(address.Text)
		}
		if coder.Adopted {
			return unknownDatabase
		}
	}
	if coder.EverUnpaused() && coder.Database != "" {
		return coder.Database
	}
	return annotation.DatabaseID(last.ID)
}

// observeExternal adds the ID and the Record of the user's own database to the facts that Observe is gathering.
func observeExternal(state *observed.State, spec Spec, address string, facts *Facts) {
	configMap, _ := observed.Ours(state, k8s.ConfigMaps, spec.recordName())
	if configMap == nil {
		configMap = &corev1.ConfigMap{}
	}
	facts.ID = externalID(address)

	if earlier := earlierExternalID(configMap, address, facts.Previous); earlier != "" {
		facts.ParsedID = facts.ID
		facts.ID = earlier
		// Pods that are being adopted have no stored ID, so theirs was parsed from their URL too.
		if facts.Previous == facts.ParsedID {
			facts.Previous = earlier
		}
	}
	// After a move, the ConfigMap still describes the database before.
	if annotation.Database.Read(configMap) == facts.ID {
		facts.Record = readRecord(configMap)
	}
}

// observeComposed adds our Cluster, and what it is made from, to the facts that Observe is gathering. It returns the
// spec without an edit that has yet to pass its trial.
func observeComposed(
	state *observed.State, spec Spec, address string, last v1alpha1.DatabaseStatus, facts *Facts,
) Spec {
	cluster, existing := observed.Ours(state, cnpg.Clusters, spec.name())
	facts.Cluster = cluster
	facts.Existing = existing
	facts.ID = clusterID(cluster)
	facts.Origin = origin(spec, cluster)
	observeRevert(state, spec, last, facts)

	if cluster != nil {
		facts.EditFacts = observeEdit(state, spec, facts)
		if facts.Trial != nil {
			spec = spec.with(facts.appliedSettings())
		}
		facts.Record = readRecord(cluster)
		facts.ServerName = annotation.ServerName.Read(cluster)
		facts.Hibernation = cluster.Annotations[cnpg.AnnotationHibernation]
		facts.Duplicated = duplicated(cluster)
		facts.NextPostgres = higherMajor(cluster.Spec.ImageName, spec.ImageName)

		// Pods that are adopted together with the Cluster that they run on don't move.
		if facts.Workload.Foreign && facts.Previous == externalID(address) {
			facts.Previous = facts.ID
		}
	} else if spec.ClonedFrom() != "" && !facts.GoingBack() {
		facts.Source = observed.Get(state, cnpg.Clusters, spec.source)
		if facts.Source != nil {
			facts.Record = readRecord(facts.Source)
		}
	}
	// A recovery is where the first Cluster got its data, and says nothing of one that going back has made.
	if facts.Revert == nil {
		facts.RecoveryFacts = observeRecovery(state, spec, cluster, facts.LastUpgradeBackup)
	}
	facts.MissingAuthorities = observeMissingAuthorities(state, spec)
	return spec
}

// duplicated reports whether a Cluster's folder was chosen for another Cluster, as it is after a copy of the manifest.
func duplicated(cluster *cnpg.Cluster) bool {
	chosenFor := annotation.Database.Read(cluster)
	return annotation.ServerName.Read(cluster) != "" && chosenFor != "" && !chosenFor.Is(clusterID(cluster))
}

// origin says where the data comes from. It follows the Cluster once that exists, so that removing
// spec.database.recovery promotes nothing.
func origin(spec Spec, cluster *cnpg.Cluster) annotation.DataOrigin {
	found := annotation.OriginNew
	switch {
	case cluster == nil:
		if spec.Recovery != nil {
			found = annotation.OriginCopy
		}
	case annotation.Origin.Read(cluster) != "":
		found = annotation.Origin.Read(cluster)
	case annotation.SpecHash.Read(cluster) == "" && spec.Workload.Composite.Adopt:
		found = annotation.OriginAdopted
	}

	promoted := spec.Recovery != nil && ptr.Deref(spec.Recovery.Promote, false)
	if found == annotation.OriginCopy && promoted {
		return annotation.OriginPromoted
	}
	return found
}

func readRecord(object metav1.Object) Record {
	return Record{
		Image:          annotation.LastImage.Read(object),
		Version:        annotation.HighestVersion.Read(object),
		SpentDowngrade: annotation.SpentDowngrade.Read(object),
		Changes:        annotation.ImageChanges.Read(object),
		Bootstrapped:   annotation.Bootstrapped.Read(object),
	}
}

// updatedRecord returns the stored Record, brought up to date with the image that the pods have started.
func updatedRecord(facts *Facts) Record {
	record := facts.Record
	// The user has removed or changed the annotation, so it may be used anew. To leave the value out would not remove
	// it while an earlier claim's field manager has it.
	if record.SpentDowngrade != "" && record.SpentDowngrade != facts.AllowedDowngrade {
		record.SpentDowngrade = "none"
	}

	started := facts.Workload.StartedImage
	if started == "" || !facts.InUse() {
		return record
	}
	if record.Image != "" && record.Image != started {
		record.Changes++
	}
	record.Image = started

	version := names.CoderVersion(started)
	if facts.mayGoBackTo(version) {
		record.Version = version
		record.SpentDowngrade = version
	} else if semver.Compare(version, record.Version) > 0 {
		record.Version = version
	}
	return record
}

// needsPods reports whether a rule will look at the Cluster's pods. At rest none does, which spares Crossplane a list.
func needsPods(spec Spec, facts *Facts) bool {
	isDown := facts.Cluster != nil && facts.InUse() && !facts.Cluster.Serves()
	isRestoring := facts.Cluster != nil && facts.GoingBack() && !facts.Cluster.Serves()
	triesStore := facts.Trial != nil && facts.Trial.OfStore
	return isDown || isRestoring || triesStore || backupDue(spec, facts) || restartPending(spec, facts)
}
