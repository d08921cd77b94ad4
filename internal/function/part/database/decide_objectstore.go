package database

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
)

// backupStore describes the ObjectStore that the Cluster archives to, or returns nil.
func backupStore(spec Spec, facts *Facts) *cnpg.ObjectStoreSpec {
	if !spec.archives() || facts.Existing.Taken() {
		return nil
	}
	store := storeSpec(spec, facts, *spec.Backup.ObjectStore, facts.BackupStore)
	store.RetentionPolicy = spec.Backup.Retention
	return store
}

// recoveryStore describes the ObjectStore that the Cluster is restored from, or returns nil.
func recoveryStore(spec Spec, facts *Facts) *cnpg.ObjectStoreSpec {
	// A reverted Cluster reads its backup where that lies.
	if facts.Revert != nil {
		return nil
	}
	if spec.restores() {
		return storeSpec(spec, facts, spec.Recovery.ObjectStore.ObjectStore, facts.RecoveryStore)
	}
	if facts.SourceStore == nil {
		return nil
	}
	// A store that exists is copied, since CloudNativePG stalls a Cluster whose store is deleted. The copy prunes nothing.
	store := facts.SourceStore.Spec
	store.RetentionPolicy = ""
	return &store
}

// storeSpec describes an ObjectStore, given the current one of its name, which may be nil.
func storeSpec(spec Spec, facts *Facts, store v1alpha1.ObjectStore, current *cnpg.ObjectStore) *cnpg.ObjectStoreSpec {
	desired := &cnpg.ObjectStoreSpec{Configuration: storeConfiguration(store)}
	desired.Sidecar.Env = cnpg.S3Env(store.Region, checksums(store, current))

	// Resources restart the database, so a sidecar that runs without any gets the default only once its pod is refused.
	runsWithoutResources := current != nil && current.Spec.Sidecar.Resources.Size() == 0 && !facts.podRefused()
	if store.SidecarResources != nil || !runsWithoutResources {
		desired.Sidecar.Resources = ptr.Deref(store.SidecarResources, sidecarResources(spec.Resources))
	}

	// The instances would restart to mount the new authority, and could not start again without its Secret.
	authorityMissing := slices.Contains(facts.MissingAuthorities, authorityOf(store).String())
	if authorityMissing && facts.Cluster != nil {
		desired.Configuration.EndpointCA = ptr.Deref(current, cnpg.ObjectStore{}).Spec.Configuration.EndpointCA
	}
	return desired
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

// editCount returns how often the spec of a store has changed since it was made.
func editCount(store *cnpg.ObjectStore) int {
	if store == nil {
		return 0
	}
	return max(0, int(store.Generation)-1)
}
