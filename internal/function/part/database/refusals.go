package database

import (
	"cmp"
	"slices"

	"golang.org/x/mod/semver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// These checks need the facts, so the schema can't make them. A refusal stops the pipeline, and nothing is applied.

// refuseTwoSources refuses a spec that describes a database, and gives the URL of another as a variable.
func refuseTwoSources(spec Spec, facts *Facts) error {
	if facts.URLField == "" {
		return nil
	}
	for _, field := range append([]string{"external"}, ClusterFields...) {
		if spec.UserSet("database", field) {
			return plan.Invalid("spec.database."+field, msgTwoSources, facts.URLField)
		}
	}
	return nil
}

// refuseOrphaning stops while someone deletes the Cluster without its volumes. Crossplane deletes what is left out in
// the foreground, which would take the volumes along.
func refuseOrphaning(spec Spec, facts *Facts) error {
	if facts.deleting() && slices.Contains(facts.Cluster.Finalizers, metav1.FinalizerOrphanDependents) {
		return plan.Refuse(v1alpha1.ReasonDatabaseVanished, msgOrphaning, spec.name())
	}
	return nil
}

// refuseDowngrade refuses an earlier Coder than has run on the database, unless the user's annotation allows it.
func refuseDowngrade(facts *Facts) error {
	version := names.CoderVersion(facts.Image)
	if version == "" || facts.mayGoBackTo(version) {
		return nil
	}
	isDowngrade := semver.Compare(version, facts.Record.Version) < 0
	// A pod that nobody reports may have migrated the database without the record's knowing.
	current := names.CoderVersion(facts.Workload.CurrentImage)
	mayBeDowngrade := facts.InUse() && facts.Workload.HasUnreportedPod() && semver.Compare(version, current) < 0

	const reason, allow = v1alpha1.ReasonDowngradeRefused, v1alpha1.AnnotationAllowDowngrade
	switch {
	case isDowngrade && version == facts.AllowedDowngrade:
		return plan.Refuse(reason, msgDowngrade+msgSpent, facts.Record.Version, allow, version)
	case isDowngrade:
		return plan.Refuse(reason, msgDowngrade, facts.Record.Version, allow, version)
	case mayBeDowngrade:
		return plan.Refuse(reason, msgMayBeDowngrade, current)
	}
	return nil
}

// refuseRecovery refuses a recovery that the Cluster would ignore, since it was added or edited after that was made.
func refuseRecovery(spec Spec, facts *Facts) error {
	if spec.Recovery == nil || facts.Cluster == nil {
		return nil
	}
	if facts.Origin == annotation.OriginNew || facts.Origin == annotation.OriginAdopted {
		return plan.Invalid("spec.database.recovery", msgHasData, spec.name())
	}
	// After going back, the recovery only tells how an earlier Cluster was made.
	if facts.Revert == nil && !madeByRecovery(spec, facts) {
		return plan.Refuse(v1alpha1.ReasonRecoveryOutdated, msgRecoveryOutdated, spec.name())
	}
	return nil
}

// madeByRecovery reports whether the Cluster got its data from the source and the time that the spec now names.
func madeByRecovery(spec Spec, facts *Facts) bool {
	if facts.RestoredFrom != "" {
		return facts.RestoredFrom == spec.backupRef()
	}
	made := facts.Cluster.Spec
	bootstrap, sources := recovery(spec, made.Bootstrap, nil, "")
	if plan.Hash(bootstrap) != plan.Hash(made.Bootstrap) || plan.Hash(sources) != plan.Hash(made.ExternalClusters) {
		return false
	}
	if facts.RecoveryStore == nil {
		return true
	}
	// The Cluster only names its store, so the place is compared there.
	current := facts.RecoveryStore.Spec.Configuration
	wanted := spec.Recovery.ObjectStore
	return current.DestinationPath == wanted.DestinationPath && current.EndpointURL == string(wanted.EndpointURL)
}

// refuseTwoRegions refuses a restore that would fail. One sidecar serves both stores, and it gets the variables of the
// backup's store first. Once the data is restored, those are the right ones.
func refuseTwoRegions(facts *Facts, backup, source *cnpg.ObjectStoreSpec) error {
	if facts.Cluster != nil || backup == nil || source == nil {
		return nil
	}
	backupRegion := backup.Sidecar.Region()
	sourceRegion := source.Sidecar.Region()
	if backupRegion == "" || sourceRegion == "" || backupRegion == sourceRegion {
		return nil
	}
	return plan.Invalid("spec.database.backup.objectStore.region", msgTwoRegions, backupRegion, sourceRegion)
}

// breach returns the first way in which a Cluster breaks the policy. It may keep the size and image that it has.
func breach(spec Spec, facts *Facts, cluster *Cluster, limits policy.Policy) error {
	current := ptr.Deref(facts.Cluster, cnpg.Cluster{}).Spec
	return cmp.Or(
		storageBreach(limits, fieldSize, &cnpg.Storage{Size: cluster.Size}, &current.Storage),
		storageBreach(limits, fieldWALSize, cluster.WAL, current.WALStorage),
		limits.Database(cluster.Instances),
		imageBreach(spec, facts, cluster, limits),
	)
}

// storageBreach holds a volume to the policy if it is new or grows. Either volume may be nil.
func storageBreach(limits policy.Policy, field string, wanted, current *cnpg.Storage) error {
	if wanted == nil {
		return nil
	}
	size := quantity(wanted.Size)
	currentSize := quantity(ptr.Deref(current, cnpg.Storage{}).Requested())
	if size.Cmp(currentSize) <= 0 {
		return nil
	}
	return limits.Storage(field, size)
}

// imageBreach holds an image to the policy if the spec names it, or if a new Cluster takes it from its source.
func imageBreach(spec Spec, facts *Facts, cluster *Cluster, limits policy.Policy) error {
	image := spec.ImageName
	// During a trial the spec has the Cluster's present image, but the trial runs the one that the user wrote.
	if facts.Trial != nil {
		image = facts.Trial.Wanted.ImageName
	}
	if image == "" && facts.Cluster == nil {
		image = cluster.ImageName
	}
	if image == "" {
		return nil
	}
	return limits.Image("spec.database.imageName", image)
}
