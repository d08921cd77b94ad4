package database

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

const (
	defaultSize   = "5Gi"
	fieldSize     = "spec.database.storage.size"
	fieldWALSize  = "spec.database.walStorage.size"
	fieldStandbys = "spec.database.synchronous.number"

	// These are the values of CloudNativePG's annotation for hibernation.
	hibernationOn  = "on"
	hibernationOff = "off"
)

// A Cluster holds those values of our CloudNativePG Cluster that don't follow from the spec alone.
type Cluster struct {
	// Taken is true if its name is someone else's.
	Taken     bool
	Instances int32
	ImageName string
	// Size is that of the data's volume, and WAL is the log's own volume, if it has one.
	Size string
	WAL  *cnpg.Storage
	// Standbys is how many standbys a commit waits for.
	Standbys int32
	// Budget asks CloudNativePG for its PodDisruptionBudgets.
	Budget bool
	// Hibernation is the value of CloudNativePG's annotation, or "" to leave that out.
	Hibernation string

	// ServerName is the folder to archive to, and ID identifies the database that the folder was chosen for.
	ServerName string
	ID         annotation.DatabaseID
	// StoreEdits counts the edits that its ObjectStores have taken.
	StoreEdits int
	// Edits say how far an edit of its settings has come.
	Edits annotation.DatabaseEdits

	// Origin, Bootstrap and ExternalClusters say where it gets its data. RestoredFrom names the Backup, if it is one.
	Origin           annotation.DataOrigin
	Bootstrap        *cnpg.Bootstrap
	ExternalClusters []cnpg.ExternalCluster
	RestoredFrom     string

	// Revert is set if going back has made it, and Succession once Coder has been switched to it.
	Revert     *annotation.Revert
	Succession int
}

func decideCluster(spec Spec, facts *Facts, verdict trialVerdict) (*Cluster, error) {
	// The model is what the Cluster must stay in line with: itself as it is, or the source that it is about to clone.
	model := ptr.Deref(cmp.Or(facts.Cluster, facts.Source), cnpg.Cluster{}).Spec
	instances := instanceCount(spec, facts, model)
	image := postgresImage(spec, facts, model)

	size, err := volumeSize(spec, "storage", spec.Storage, model.Storage)
	if err != nil {
		return nil, err
	}
	wal, err := walStorage(spec, model.WALStorage)
	if err != nil {
		return nil, err
	}
	standbys, err := standbyCount(spec, facts, instances)
	if err != nil {
		return nil, err
	}
	if err := refuseRecovery(spec, facts); err != nil {
		return nil, err
	}

	bootstrap, externalClusters := dataSource(spec, facts, model)
	return &Cluster{
		Taken:            facts.Existing.Taken(),
		Instances:        instances,
		ImageName:        image,
		Size:             size,
		WAL:              wal,
		Standbys:         standbys,
		Budget:           needsBudget(instances, model),
		Hibernation:      hibernation(spec, facts),
		ServerName:       serverName(spec, facts, image),
		ID:               facts.ID,
		StoreEdits:       editCount(facts.BackupStore) + editCount(facts.RecoveryStore),
		Edits:            decideEdits(spec, facts, verdict, image, wal),
		Origin:           facts.Origin,
		Bootstrap:        bootstrap,
		ExternalClusters: externalClusters,
		RestoredFrom:     restoredFrom(facts),
		Revert:           facts.Revert,
		Succession:       succession(spec, facts),
	}, nil
}

// instanceCount leaves an adopted Cluster its instances, unless the spec has a number.
func instanceCount(spec Spec, facts *Facts, model cnpg.ClusterSpec) int32 {
	if facts.Origin == annotation.OriginAdopted {
		return ptr.Deref(spec.Instances, max(model.Instances, 1))
	}
	return ptr.Deref(spec.Instances, 1)
}

// postgresImage names an image wherever there is one to keep. Without one CloudNativePG would pick its own default,
// which may be a major upgrade.
func postgresImage(spec Spec, facts *Facts, model cnpg.ClusterSpec) string {
	switch {
	case heldPostgres(spec, facts) != nil:
		return model.ImageName
	case spec.ImageName != "":
		return spec.ImageName
	case facts.Cluster != nil:
		return unnamedImage(facts.Cluster, facts.Edits)
	default:
		return cmp.Or(facts.Target.PostgresImage, model.ImageName)
	}
}

// dataSource returns the two fields of a Cluster that say where it gets its data.
func dataSource(spec Spec, facts *Facts, model cnpg.ClusterSpec) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
	switch {
	case facts.Revert != nil && facts.Cluster == nil:
		return restoreOf(facts.Target.Backup, model.Bootstrap, facts.Target.Store, facts.Target.Folder)
	case facts.Revert != nil:
		return model.Bootstrap, model.ExternalClusters
	case facts.Origin == annotation.OriginAdopted:
		// They stay with whoever made the Cluster.
		return nil, nil
	case facts.Origin == annotation.OriginNew:
		return &cnpg.Bootstrap{InitDB: &cnpg.Origin{Database: owner, Owner: owner}}, nil
	case facts.Cluster != nil:
		// These also name the application's user, so they must outlive the recovery.
		return model.Bootstrap, model.ExternalClusters
	default:
		return recovery(spec, model.Bootstrap, facts.Backup, facts.SourceFolder)
	}
}

// restoredFrom returns the name of the Backup in an object store that the Cluster was, or is about to be, made from.
func restoredFrom(facts *Facts) string {
	if facts.Cluster == nil && facts.Backup != nil {
		return facts.Backup.Name
	}
	return facts.RestoredFrom
}

// needsBudget reports whether CloudNativePG is to make its PodDisruptionBudgets.
func needsBudget(instances int32, model cnpg.ClusterSpec) bool {
	// The primary's budget lasts until a standby takes over, so with one instance it would block a drain for good.
	if instances <= 1 {
		return false
	}
	// Where there are standbys already, it stays as someone may have set it.
	if model.Instances > 1 {
		return ptr.Deref(model.EnablePDB, true)
	}
	return true
}

// volumeSize returns the size for a field of spec.database. A volume never shrinks: a smaller default yields to it, and
// a smaller size that the user wrote is refused.
func volumeSize(spec Spec, field string, wanted *v1alpha1.Storage, volume cnpg.Storage) (string, error) {
	path := "spec.database." + field + ".size"
	current := volume.Requested()
	size := cmp.Or(ptr.Deref(wanted, v1alpha1.Storage{}).Size, current, defaultSize)

	parsed, err := resource.ParseQuantity(size)
	if err != nil {
		return "", plan.Invalid(path, msgNotASize, size)
	}
	if parsed.Cmp(quantity(current)) >= 0 {
		return size, nil
	}
	if spec.UserSet("database", field, "size") {
		return "", plan.Invalid(path, msgShrinks, current)
	}
	return current, nil
}

// walStorage returns the log's own volume, or nil. It stays once it exists, as CloudNativePG can't move the log back.
func walStorage(spec Spec, current *cnpg.Storage) (*cnpg.Storage, error) {
	if spec.WALStorage == nil && current == nil {
		return nil, nil
	}
	volume := ptr.Deref(current, cnpg.Storage{})
	size, err := volumeSize(spec, "walStorage", spec.WALStorage, volume)
	if err != nil {
		return nil, err
	}
	class := ptr.Deref(spec.WALStorage, v1alpha1.Storage{}).StorageClassName
	return &cnpg.Storage{Size: size, StorageClass: cmp.Or(string(class), volume.StorageClass)}, nil
}

// quantity parses a size. The "" of a volume that doesn't exist yet is zero.
func quantity(size string) resource.Quantity {
	parsed, _ := resource.ParseQuantity(size)
	return parsed
}

// standbyCount returns how many standbys a commit is to wait for.
func standbyCount(spec Spec, facts *Facts, instances int32) (int32, error) {
	wanted := spec.standbys()
	if wanted >= instances {
		return 0, plan.Invalid(fieldStandbys, msgTooManyStandbys, wanted, instances-1, wanted+2)
	}
	if facts.Cluster == nil || !facts.InUse() {
		return wanted, nil
	}
	// On a database in use the number rises only as standbys become ready, since all writes would wait for them.
	current := ptr.Deref(facts.Cluster.Spec.PostgreSQL.Synchronous, cnpg.Synchronous{}).Number
	ready := facts.Cluster.Status.ReadyInstances - 1
	return min(wanted, max(current, ready)), nil
}

func hibernation(spec Spec, facts *Facts) string {
	// Coder stops first, so that builds can record their end.
	mayHibernate := facts.Workload.Stopped() || facts.Hibernation == hibernationOn
	if spec.Suspended && mayHibernate {
		return hibernationOn
	}
	// To leave the annotation out would not remove it while the field manager of an earlier claim has it too.
	if facts.Hibernation != "" {
		return hibernationOff
	}
	return ""
}

// serverName gives each Cluster a folder of its own, so that none writes over its source or its predecessor.
func serverName(spec Spec, facts *Facts, image string) string {
	folder := func(parts ...string) string { return spec.name() + "-" + names.Hash(parts...) }
	composite := spec.Workload.Composite

	switch {
	case facts.GoingBack() && facts.Cluster == nil:
		// A Cluster that is deleted and restored again has the same name, so only its UID can give it another folder.
		return ""
	case facts.Duplicated:
		return folder(facts.ServerName, string(facts.ID))
	case facts.ServerName != "" && majorOf(image) != majorOf(facts.Cluster.Spec.ImageName):
		// A major upgrade starts the log over, under file names that the folder has already.
		return folder(facts.ServerName, majorOf(image))
	case facts.ServerName == "" && spec.archives():
		return folder(composite.Namespace, string(composite.UID), string(facts.Previous), string(facts.ID))
	default:
		return facts.ServerName
	}
}

// decideEdits returns what the Cluster is to remember of its edits, given the image and the log's volume that it gets.
func decideEdits(
	spec Spec, facts *Facts, verdict trialVerdict, image string, wal *cnpg.Storage,
) annotation.DatabaseEdits {
	edits := annotation.DatabaseEdits{Applied: spec.settings()}
	if !facts.guardsEdits() {
		return edits
	}
	edits.Restart = nextRestart(spec, facts, restartStepOf(spec, facts, image, wal))

	switch verdict.step {
	case trialNone:
		// The warning of an untried edit lasts until its restart is over.
		if edits.Restart != nil {
			edits.NoRoom = facts.Edits.NoRoom
		}
		// Settings that wait with a major version have passed their trial, and need no other.
		if heldPostgres(spec, facts) != nil {
			edits.Passed = facts.Edits.Passed
		}
	case trialPassed:
		edits.Passed = facts.Trial.ID
		edits.NoRoom = verdict.noRoom
	case trialRefused:
		edits.Refusal = &annotation.TrialRefusal{
			Trial:    facts.Trial.ID,
			SpecHash: spec.Workload.Composite.SpecHash,
			Message:  podstatus.Quote(facts.Trial.Refused, nil),
		}
	case trialRunning, trialFailed:
		// Nothing is stored, so a trial that fails can still pass once its cause is gone.
	}
	return edits
}
