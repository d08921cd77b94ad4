package database

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyCluster = plan.KeyPrefix + "database"

	// owner names both the database and its user.
	owner       = "coder"
	defaultSize = "5Gi"

	annotationSecretHash = "coder.com/database-secret-hash"
)

// useCluster runs Coder on a composed Cluster.
func (d *Database) useCluster() error {
	w := d.w
	d.Cluster = cnpg.Clusters.Ours(w.Plan, d.name)
	if d.Cluster != nil && d.Cluster.DeletionTimestamp != nil {
		return d.vanishing()
	}
	d.ID = clusterID(d.Cluster)
	credentials := env.Use{Name: d.name + "-app", Key: "uri"}
	if d.Cluster != nil && w.Foreign() != nil && d.previous == externalID(credentials.Read(w.Observed)[credentials.Key]) {
		d.previous, d.Status.ID = d.ID, string(d.ID) // The pods are adopted with the Cluster that they run on.
	}
	if err := d.guard(); err != nil {
		return err
	}

	w.Env.Force(env.Secret(env.DatabaseURL, credentials.Name, credentials.Key))
	w.Track(annotationSecretHash, credentials)

	// What a new Cluster must match comes from its source, if it is a clone.
	model, wait := d.Cluster, (*plan.Condition)(nil)
	if model == nil {
		model, wait = d.cloneSource()
	}
	if model != nil {
		d.Record = recordOf(model.Annotations)
	}
	d.Status.Copy = d.isCopy()
	if wait != nil {
		d.report(*wait)
		return nil
	}

	cluster, err := d.desiredCluster(ptr.Deref(model, cnpg.Cluster{}).Spec)
	if err != nil {
		return err
	}
	w.Retain(cluster, d.retain())
	d.holder = w.Put(keyCluster, cluster)
	d.noteOrigin()
	d.holder.Note(noteServerName, d.serverName)
	d.report(d.clusterCondition())
	d.holder.ReadyIf(d.Up)
	if !d.holder.Taken {
		d.putBackups()
	}
	return nil
}

// vanishing waits until a Cluster that is being deleted is gone. Applying it now could make an empty
// one the moment it is.
func (d *Database) vanishing() error {
	if slices.Contains(d.Cluster.Finalizers, metav1.FinalizerOrphanDependents) {
		// Crossplane deletes what is left out in the foreground, which would take the volumes along.
		return plan.Refuse(v1alpha1.ReasonDatabaseVanished, "Cluster %q is being deleted without its volumes: wait until it is gone", d.name)
	}
	d.w.Drop(keyCluster)
	return &Halt{Condition: plan.Unmet(v1alpha1.TypeDatabaseReady, v1alpha1.ReasonDatabaseVanished, "Cluster %q is being deleted.", d.name)}
}

func (d *Database) desiredCluster(model cnpg.ClusterSpec) (*cnpg.Cluster, error) {
	storage, err := d.storage(model.Storage)
	if err != nil {
		return nil, err
	}
	instances := int32(1)
	if d.origin() == originAdopted {
		instances = max(model.Instances, 1)
	}
	c := &cnpg.Cluster{
		TypeMeta:   cnpg.Clusters.TypeMeta,
		ObjectMeta: d.meta(d.name),
		Spec: cnpg.ClusterSpec{
			Instances: ptr.Deref(d.spec.Instances, instances),
			// Without an image the operator would pick its own default, which may be a major upgrade.
			ImageName: cmp.Or(d.spec.ImageName, model.ImageName),
			Storage:   storage,
			Resources: d.spec.Resources,
			// Coder never hangs up, so by default each restart would refuse connections for three minutes.
			SmartShutdownTimeout: 5,
		},
	}
	d.options.Policy.Database(c.Spec.Instances)
	if d.spec.ImageName != "" || d.Cluster == nil && c.Spec.ImageName != "" {
		d.options.Policy.Image("spec.database.imageName", c.Spec.ImageName)
	}

	switch {
	case d.options.Suspended && (d.hibernating() || d.w.Stopped()): // Coder stops first, so that builds can record their end.
		c.Annotations = map[string]string{cnpg.AnnotationHibernation: "on"}
	case d.Cluster != nil && d.Cluster.Annotations[cnpg.AnnotationHibernation] != "":
		// Leaving it out would not remove it while the field manager of an earlier claim has it too.
		c.Annotations = map[string]string{cnpg.AnnotationHibernation: "off"}
	}
	d.configureBackups(&c.Spec)
	return c, d.configureOrigin(&c.Spec, model)
}

// meta leaves out the labels of the workload, which would pass a database off as Coder.
func (d *Database) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{"app.kubernetes.io/instance": names.LabelValue(d.w.Name)}}
}

// storage never shrinks: a smaller default yields to the volume, and a smaller request is refused.
func (d *Database) storage(current cnpg.Storage) (cnpg.Storage, error) {
	const field = "spec.database.storage.size"
	spec := ptr.Deref(d.spec.Storage, v1alpha1.Storage{})
	s := cnpg.Storage{Size: cmp.Or(spec.Size, current.Size, defaultSize), StorageClass: string(spec.StorageClassName)}
	want, err := resource.ParseQuantity(s.Size)
	if err != nil {
		return s, plan.Invalid(field, "%.64q is not a size such as 20Gi", s.Size)
	}

	have, _ := resource.ParseQuantity(current.Size) // A new Cluster has none.
	if want.Cmp(have) < 0 {
		if d.options.UserSet("database", "storage", "size") {
			return s, plan.Invalid(field, "storage cannot shrink: use %s or more", current.Size)
		}
		s.Size, want = current.Size, have
	}
	if d.Cluster == nil || want.Cmp(have) > 0 {
		d.options.Policy.Storage(field, want)
	}
	return s, nil
}

func (d *Database) hibernating() bool {
	return d.Cluster != nil && d.Cluster.Annotations[cnpg.AnnotationHibernation] == "on"
}

func (d *Database) clusterCondition() plan.Condition {
	const t = v1alpha1.TypeDatabaseReady
	switch {
	case d.holder.Taken:
		return plan.Unmet(t, v1alpha1.ReasonNameTaken, "Cluster %q is someone else's: see the condition ObjectsOwned, or use it through spec.database.external.", d.name)
	case d.options.Suspended && d.hibernating():
		return plan.Unmet(t, v1alpha1.ReasonSuspended, "The database hibernates: set spec.suspended to false to resume.")
	case d.Cluster.Serves() && !d.hibernating():
		return plan.Met(t)
	case d.InUse() && d.w.Existing.Status.Replicas > 0:
		return plan.Unmet(t, v1alpha1.ReasonDatabaseUnavailable, "Cluster %q has no ready primary: kubectl describe clusters.postgresql.cnpg.io/%[1]s says why.", d.name)
	}
	return plan.Unmet(t, v1alpha1.ReasonWaiting, "Waiting for Cluster %q to start. If this lasts, kubectl describe clusters.postgresql.cnpg.io/%[1]s says why.", d.name)
}
