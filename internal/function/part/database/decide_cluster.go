package database

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	defaultSize   = "5Gi"
	fieldSize     = "spec.database.storage.size"
	fieldWALSize  = "spec.database.walStorage.size"
	fieldStandbys = "spec.database.synchronous.number"
)

// A Cluster holds the values of ours that don't follow from the spec alone.
type Cluster struct {
	// Taken is true if its name is someone else's.
	Taken                                    bool
	Instances                                int32
	ImageName, Size, Hibernation, ServerName string
	// Budget asks CloudNativePG for its PodDisruptionBudgets.
	Budget bool
	// WAL is the log's own volume, if it has one.
	WAL *cnpg.Storage
	// Standbys is how many a commit waits for.
	Standbys int32
	// StoreEdits counts the edits that its ObjectStores have taken.
	StoreEdits int
	// Edits say how far an edit of its settings has come.
	Edits annotation.DatabaseEdits

	// ID is the one that it has, which its ServerName is for.
	ID               annotation.DatabaseID
	RestoredFrom     string
	Origin           annotation.DataOrigin
	Bootstrap        *cnpg.Bootstrap
	ExternalClusters []cnpg.ExternalCluster
}

func decideCluster(s Spec, f *Facts) (*Cluster, error) {
	// What a new Cluster must match comes from its source, if it is a clone.
	model := ptr.Deref(cmp.Or(f.Cluster, f.Source), cnpg.Cluster{}).Spec
	c := &Cluster{
		Taken:     f.Existing.Taken(),
		Instances: ptr.Deref(s.Instances, 1),
		// Without an image the operator would pick its own default, which may be a major upgrade.
		ImageName:   cmp.Or(s.ImageName, model.ImageName),
		Hibernation: hibernation(s, f),
		StoreEdits:  edits(f.BackupStore) + edits(f.RecoveryStore),
		ID:          f.ID, Origin: f.Origin, RestoredFrom: f.RestoredFrom,
	}
	if f.Cluster != nil && s.ImageName == "" {
		c.ImageName = f.unnamedImage()
	}
	if heldPostgres(s, f) != nil {
		c.ImageName = model.ImageName
	}
	c.ServerName = serverName(s, f, c.ImageName)

	switch {
	case f.Origin == annotation.OriginAdopted:
		c.Instances = ptr.Deref(s.Instances, max(model.Instances, 1))
	case f.Origin == annotation.OriginNew:
		c.Bootstrap = &cnpg.Bootstrap{InitDB: &cnpg.Origin{Database: owner, Owner: owner}}
	case f.Cluster != nil:
		// These also name the application's user, so they must outlive the recovery.
		c.Bootstrap, c.ExternalClusters = model.Bootstrap, model.ExternalClusters
	default:
		c.Bootstrap, c.ExternalClusters = recovery(s, model.Bootstrap, f.Backup, f.SourceFolder)
		if f.Backup != nil {
			c.RestoredFrom = f.Backup.Name
		}
	}
	// The primary's budget lasts until a standby takes over, so with one instance it would block a drain for good.
	// Where there are standbys already, it stays as someone may have set it.
	c.Budget = c.Instances > 1 && (model.Instances < 2 || ptr.Deref(model.EnablePDB, true))

	var sizeErr, walErr, standbysErr error
	c.Size, sizeErr = size(s, "storage", s.Storage, model.Storage)
	c.WAL, walErr = walStorage(s, model.WALStorage)
	c.Standbys, standbysErr = standbys(s, f, c.Instances)
	c.Edits = decideEdits(s, f, c)
	return c, cmp.Or(sizeErr, walErr, standbysErr, refuseRecovery(s, f))
}

// size never shrinks: a smaller default yields to the volume, and a smaller request is refused.
func size(s Spec, field string, wanted *v1alpha1.Storage, volume cnpg.Storage) (string, error) {
	current, path := volume.Requested(), "spec.database."+field+".size"
	size := cmp.Or(ptr.Deref(wanted, v1alpha1.Storage{}).Size, current, defaultSize)
	switch want, err := resource.ParseQuantity(size); {
	case err != nil:
		return "", plan.Invalid(path, msgNotASize, size)
	case want.Cmp(quantity(current)) >= 0:
		return size, nil
	case s.UserSet("database", field, "size"):
		return "", plan.Invalid(path, msgShrinks, current)
	}
	return current, nil
}

// walStorage stays once the log has it, since CloudNativePG can't move the log back.
func walStorage(s Spec, current *cnpg.Storage) (*cnpg.Storage, error) {
	if s.WALStorage == nil && current == nil {
		return nil, nil
	}
	volume, class := ptr.Deref(current, cnpg.Storage{}), ptr.Deref(s.WALStorage, v1alpha1.Storage{}).StorageClassName
	size, err := size(s, "walStorage", s.WALStorage, volume)
	return &cnpg.Storage{Size: size, StorageClass: cmp.Or(string(class), volume.StorageClass)}, err
}

// standbys rises on a database in use only as they become ready, since all writes would wait for them.
func standbys(s Spec, f *Facts, instances int32) (int32, error) {
	wanted := s.standbys()
	if wanted >= instances {
		return 0, plan.Invalid(fieldStandbys, msgTooManyStandbys, wanted, instances-1, wanted+2)
	}
	if c := f.Cluster; c != nil && f.InUse() {
		has := ptr.Deref(c.Spec.PostgreSQL.Synchronous, cnpg.Synchronous{}).Number
		return min(wanted, max(has, c.Status.ReadyInstances-1)), nil
	}
	return wanted, nil
}

func quantity(size string) resource.Quantity {
	q, _ := resource.ParseQuantity(size) // A new Cluster has none.
	return q
}

func hibernation(s Spec, f *Facts) string {
	switch {
	// Coder stops first, so that builds can record their end.
	case s.Suspended && (f.Workload.Stopped() || f.Hibernation == "on"):
		return "on"
	case f.Hibernation != "":
		// Leaving it out would not remove it while the field manager of an earlier claim has it too.
		return "off"
	}
	return ""
}

// serverName gives each Cluster a folder of its own, so that none writes over its source or its predecessor.
func serverName(s Spec, f *Facts, image string) string {
	switch xr := s.Workload.Composite; {
	case f.Duplicated:
		return s.name() + "-" + names.Hash(f.ServerName, string(f.ID))
	case f.ServerName != "" && majorOf(image) != majorOf(f.Cluster.Spec.ImageName):
		// A major upgrade starts the log over, under file names that the folder has already.
		return s.name() + "-" + names.Hash(f.ServerName, majorOf(image))
	case f.ServerName == "" && s.archives():
		return s.name() + "-" + names.Hash(xr.Namespace, string(xr.UID), string(f.Previous), string(f.ID))
	}
	return f.ServerName
}

// refuseRecovery refuses one that the Cluster would ignore, since it was added or edited after that was made.
func refuseRecovery(s Spec, f *Facts) error {
	if s.Recovery == nil || f.Cluster == nil {
		return nil
	}
	if f.Origin == annotation.OriginNew || f.Origin == annotation.OriginAdopted {
		return plan.Invalid("spec.database.recovery", msgHasData, s.name())
	}
	made := f.Cluster.Spec
	bootstrap, sources := recovery(s, made.Bootstrap, nil, "")
	same := plan.Hash([]any{bootstrap, sources}) == plan.Hash([]any{made.Bootstrap, made.ExternalClusters})
	if f.RestoredFrom != "" {
		same = f.RestoredFrom == s.backupRef()
	} else if f.RecoveryStore != nil {
		have, want := f.RecoveryStore.Spec.Configuration, s.Recovery.ObjectStore
		same = same && have.DestinationPath == want.DestinationPath && have.EndpointURL == string(want.EndpointURL)
	}
	if !same {
		return plan.Refuse(v1alpha1.ReasonRecoveryOutdated, msgRecoveryOutdated, s.name())
	}
	return nil
}

// breach holds a Cluster to the policy, except for the size and the image that it has already.
func breach(s Spec, f *Facts, c *Cluster, p policy.Policy) (err error) {
	grows := func(field string, wanted, current *cnpg.Storage) error {
		if wanted == nil {
			return nil
		}
		size := quantity(wanted.Size)
		if size.Cmp(quantity(ptr.Deref(current, cnpg.Storage{}).Requested())) <= 0 {
			return nil
		}
		return p.Storage(field, size)
	}
	has := ptr.Deref(f.Cluster, cnpg.Cluster{}).Spec
	err = cmp.Or(grows(fieldSize, &cnpg.Storage{Size: c.Size}, &has.Storage), grows(fieldWALSize, c.WAL, has.WALStorage),
		p.Database(c.Instances))
	if f.Trial != nil { // The trial runs the spec's image, and the Cluster keeps its own.
		s = s.with(f.Trial.Wanted)
	}
	if s.ImageName != "" || f.Cluster == nil && c.ImageName != "" {
		err = cmp.Or(err, p.Image("spec.database.imageName", cmp.Or(s.ImageName, c.ImageName)))
	}
	return err
}
