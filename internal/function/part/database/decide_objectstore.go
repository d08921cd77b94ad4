package database

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
)

func backupStore(s Spec, f *Facts) *cnpg.ObjectStoreSpec {
	if !s.archives() || f.Existing.Taken() {
		return nil
	}
	store := storeSpec(s, *s.Backup.ObjectStore, f.BackupStore, f)
	store.RetentionPolicy = s.Backup.Retention
	return store
}

// recoveryStore is a copy even of one that exists, since CloudNativePG stalls a Cluster whose store is deleted.
func recoveryStore(s Spec, f *Facts) *cnpg.ObjectStoreSpec {
	switch {
	case s.restores():
		return storeSpec(s, s.Recovery.ObjectStore.ObjectStore, f.RecoveryStore, f)
	case f.SourceStore != nil:
		store := f.SourceStore.Spec
		store.RetentionPolicy = ""
		return &store
	}
	return nil
}

// storeSpec describes an ObjectStore, given the current one of its name, which may be nil.
func storeSpec(s Spec, store v1alpha1.ObjectStore, current *cnpg.ObjectStore, f *Facts) *cnpg.ObjectStoreSpec {
	spec := &cnpg.ObjectStoreSpec{Configuration: storeConfiguration(store)}
	spec.Sidecar.Env = cnpg.S3Env(store.Region, checksums(store, current))

	// Resources restart the database, so a sidecar that runs without any gets the default only once its pod is refused.
	runsWithoutResources := current != nil && current.Spec.Sidecar.Resources.Size() == 0 && !f.podRefused()
	if store.SidecarResources != nil || !runsWithoutResources {
		spec.Sidecar.Resources = ptr.Deref(store.SidecarResources, sidecarResources(s.Resources))
	}

	// The instances would restart to mount the new authority, and could not start again without its Secret.
	authorityMissing := slices.Contains(f.MissingAuthorities, authorityOf(store).String())
	if authorityMissing && f.Cluster != nil {
		spec.Configuration.EndpointCA = ptr.Deref(current, cnpg.ObjectStore{}).Spec.Configuration.EndpointCA
	}
	return spec
}

// checksums returns the setting for a store, or "" to leave it to Amazon's client. That client's default suits Amazon,
// but many other stores refuse it.
func checksums(store v1alpha1.ObjectStore, current *cnpg.ObjectStore) v1alpha1.Checksums {
	if store.Checksums != "" {
		return store.Checksums
	}
	if schemeOf(store) != schemeS3 || store.EndpointURL == "" {
		return ""
	}
	// An endpoint that is in use without the setting stays so, since to add it would restart the database.
	sameEndpoint := current != nil && current.Spec.Configuration.EndpointURL == string(store.EndpointURL)
	if sameEndpoint && current.Spec.Sidecar.Checksums() == "" {
		return ""
	}
	return v1alpha1.ChecksumsWhenRequired
}

// refuseTwoRegions refuses a restore that would fail. One sidecar serves both stores, and it gets the variables of the
// backup's store first. Once the data is restored, those are the right ones.
func refuseTwoRegions(d *Decision, f *Facts) error {
	if f.Cluster != nil || d.BackupStore == nil || d.RecoveryStore == nil {
		return nil
	}
	backup, source := d.BackupStore.Sidecar.Region(), d.RecoveryStore.Sidecar.Region()
	if backup == "" || source == "" || backup == source {
		return nil
	}
	return plan.Invalid("spec.database.backup.objectStore.region", msgTwoRegions, backup, source)
}

// edits counts how often the spec of a store has changed since it was made.
func edits(store *cnpg.ObjectStore) int {
	if store == nil {
		return 0
	}
	return max(0, int(store.Generation)-1)
}
