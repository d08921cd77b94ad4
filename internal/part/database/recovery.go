package database

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keySourceStore = plan.KeyPrefix + "recovery-store"

	// noteOrigin says how the Cluster got its data.
	noteOrigin     = "coder.com/origin"
	originNew      = "new"
	originCopy     = "copy"
	originPromoted = "promoted"
	originAdopted  = "adopted"

	sourceName = "source"
)

// origin follows the Cluster once it exists, so that removing spec.database.recovery promotes nothing.
func (d *Database) origin() string {
	r, origin := d.spec.Recovery, originNew
	switch c := d.Cluster; {
	case c == nil && r != nil:
		origin = originCopy
	case c == nil:
	case c.Annotations[noteOrigin] != "":
		origin = c.Annotations[noteOrigin]
	case c.Annotations[plan.AnnotationHash] == "" && d.w.Adopt:
		origin = originAdopted
	}
	if origin == originCopy && r != nil && ptr.Deref(r.Promote, false) {
		return originPromoted
	}
	return origin
}

func (d *Database) isCopy() bool { return d.origin() == originCopy }

func (d *Database) noteOrigin() { d.holder.Note(noteOrigin, d.origin()) }

func (d *Database) sourceStore() string { return d.name + "-source" }

// ClonedFrom returns the name of the control plane whose database this one clones, or "".
func (d *Database) ClonedFrom() string {
	if r := d.spec.Recovery; r != nil && r.ControlPlaneRef != nil {
		return string(r.ControlPlaneRef.Name)
	}
	return ""
}

// cloneSource returns the Cluster to clone, if any, and why it can't be cloned yet.
func (d *Database) cloneSource() (*cnpg.Cluster, *plan.Condition) {
	if d.ClonedFrom() == "" {
		return nil, nil
	}
	name := names.Cluster(d.ClonedFrom())
	source := cnpg.Clusters.Get(d.w.Observed, name)
	if source.Serves() {
		return source, nil
	}
	return source, ptr.To(plan.Unmet(v1alpha1.TypeDatabaseReady, v1alpha1.ReasonSourceMissing,
		"Waiting for Cluster %q to serve: spec.database.recovery.controlPlaneRef must name a running control plane in this namespace with a composed database.", name))
}

// configureOrigin says where the data of a new Cluster comes from.
func (d *Database) configureOrigin(spec *cnpg.ClusterSpec, model cnpg.ClusterSpec) error {
	r, origin := d.spec.Recovery, d.origin()
	if r != nil && (origin == originNew || origin == originAdopted) {
		return plan.Invalid("spec.database.recovery", "Cluster %q has its data already, and a recovery never overwrites: remove this, or restore into a control plane of another name", d.name)
	}
	if d.recoveryOutdated() {
		return plan.Refuse(v1alpha1.ReasonRecoveryOutdated,
			"spec.database.recovery: Cluster %q has its data from another source or time, and ignores edits: to keep that data, undo the edit or remove this field; to lose it and start over, delete the Cluster", d.name)
	}
	if r != nil && r.ObjectStore != nil {
		d.putObjectStore(keySourceStore, d.sourceStore(), r.ObjectStore.ObjectStore, "")
		d.awaitRestore(len(spec.Plugins) > 0)
	}

	switch {
	case origin == originAdopted:
	case origin == originNew:
		spec.Bootstrap = &cnpg.Bootstrap{InitDB: &cnpg.Origin{Database: owner, Owner: owner}}
	case d.Cluster != nil:
		// These also name the application's user, so they must outlive the recovery.
		spec.Bootstrap, spec.ExternalClusters = d.Cluster.Spec.Bootstrap, d.Cluster.Spec.ExternalClusters
	default:
		spec.Bootstrap, spec.ExternalClusters = d.recoverFrom(r, model)
	}
	return nil
}

// awaitRestore keeps Coder off a restored Cluster that is about to restart. Unless it archives, it
// does so as soon as it serves, to drop the plugin's sidecar, and is Ready only afterwards.
func (d *Database) awaitRestore(archives bool) {
	c := d.Cluster
	if c == nil || d.InUse() || archives && c.Serves() || meta.IsStatusConditionTrue(c.Status.Conditions, "Ready") {
		return
	}
	d.w.Hold(plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonWaiting,
		"Waiting for Cluster %q to be restored. If this lasts, kubectl logs --selector %s=%[1]s --tail 100 says why.", d.name, cnpg.LabelCluster))
}

// recoveryOutdated reports whether the spec's recovery was edited after its Cluster was made.
func (d *Database) recoveryOutdated() bool {
	if d.Cluster == nil || d.spec.Recovery == nil {
		return false
	}
	if want := d.spec.Recovery.ObjectStore; want != nil {
		store := cnpg.ObjectStores.Ours(d.w.Plan, d.sourceStore())
		if store != nil && (store.Spec.Configuration.DestinationPath != want.DestinationPath || store.Spec.Configuration.EndpointURL != string(want.EndpointURL)) {
			return true
		}
	}
	made := d.Cluster.Spec
	bootstrap, sources := d.recoverFrom(d.spec.Recovery, made)
	return d.w.Hash([]any{bootstrap, sources}) != d.w.Hash([]any{made.Bootstrap, made.ExternalClusters})
}

func (d *Database) recoverFrom(r *v1alpha1.Recovery, model cnpg.ClusterSpec) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
	origin := &cnpg.Origin{Database: owner, Owner: owner, Source: sourceName}
	// An adopted source may keep Coder's data under other names.
	if b := model.Bootstrap; b != nil {
		if theirs := cmp.Or(b.InitDB, b.Recovery, b.PgBaseBackup); theirs != nil {
			origin.Database, origin.Owner = cmp.Or(theirs.Database, owner), cmp.Or(theirs.Owner, owner)
		}
	}
	switch {
	case r.BackupRef != nil:
		origin.Source, origin.Backup = "", &cnpg.Reference{Name: string(r.BackupRef.Name)}
		return &cnpg.Bootstrap{Recovery: origin}, nil
	case r.ObjectStore != nil:
		if r.TargetTime != "" {
			origin.RecoveryTarget = &cnpg.RecoveryTarget{TargetTime: r.TargetTime}
		}
		return &cnpg.Bootstrap{Recovery: origin}, []cnpg.ExternalCluster{{Name: sourceName, Plugin: barman(d.sourceStore(), r.ObjectStore.ServerName)}}
	}

	source := names.Cluster(d.ClonedFrom())
	return &cnpg.Bootstrap{PgBaseBackup: origin}, []cnpg.ExternalCluster{{
		Name:                 sourceName,
		ConnectionParameters: map[string]string{"host": source + "-rw", "user": "streaming_replica", "dbname": "postgres", "sslmode": "verify-full"},
		SSLCert:              &cnpg.Reference{Name: source + "-replication", Key: "tls.crt"},
		SSLKey:               &cnpg.Reference{Name: source + "-replication", Key: "tls.key"},
		SSLRootCert:          &cnpg.Reference{Name: source + "-ca", Key: "ca.crt"},
	}}
}
