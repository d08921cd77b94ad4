// Package database decides which PostgreSQL a control plane runs on, composes it, and guards its data.
package database

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/policy"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// Options are what a database needs to know beyond its own spec.
type Options struct {
	Policy *policy.Policy
	// LastID is the ID in the composite's status, for when the Deployment is gone.
	LastID string
	// UserSet reports whether a field of the database is the user's own, rather than a default.
	UserSet   func(path ...string) bool
	Suspended bool
}

// A Database is the PostgreSQL that Coder is to run on.
type Database struct {
	// ID tells this database from any other.
	ID ID
	// Record is what is known about its data. Remember stores it.
	Record Record
	// Cluster is the composed Cluster as it is in the cluster, or nil.
	Cluster *cnpg.Cluster
	// Up is true while Coder can connect, as far as can be known.
	Up     bool
	Status v1alpha1.DatabaseStatus

	w       *workload.Workload
	spec    v1alpha1.Database
	options Options

	name string
	// serverName is the folder that the desired Cluster archives to.
	serverName string
	previous   ID
	// holder is the object that carries the Record.
	holder *plan.Desired
}

// A Halt is why Coder must stay as it is until a person decides.
type Halt struct {
	plan.Condition

	// Stop is true if pods must not run meanwhile: one that restarts would find another database at its address.
	Stop bool
}

func (h *Halt) Error() string { return h.Message }

// Compose puts the database, and points the workload at it. Its error may be a Halt.
func Compose(w *workload.Workload, spec *v1alpha1.Database, o Options) (*Database, error) {
	d := &Database{w: w, spec: ptr.Deref(spec, v1alpha1.Database{}), options: o, name: names.Cluster(w.Name), holder: &plan.Desired{}}
	d.previous = d.previousID()
	d.Status.ID = string(d.previous)

	defer KeepData(w.Plan, spec)

	url, external, err := d.externalURL()
	switch {
	case err != nil:
		return nil, err
	case external:
		err = d.useExternal(url)
	case len(w.Env.Unreadable()) > 0:
		err = d.undecided(plan.Some(w.Env.Unreadable()) + ", which may name a database")
	default:
		err = d.useCluster()
	}
	if err != nil {
		return nil, err
	}

	if d.ID != "" {
		w.PodAnnotations[annotationID] = string(d.ID)
	}
	return d, nil
}

// KeepData keeps what holds data or describes it, whatever else is decided: no edit drops that.
func KeepData(p *plan.Plan, spec *v1alpha1.Database) {
	p.Keep(keyRecord)
	p.KeepData(keyCluster, retains(spec))
	p.KeepData(keySourceStore, retains(spec))
	if cluster := p.Objects[keyCluster]; cluster != nil && cluster.Object == nil {
		// A Cluster that is only kept goes on archiving.
		p.KeepData(keyBackupStore, retains(spec))
		p.KeepAll(keySchedule)
	}
}

func retains(spec *v1alpha1.Database) bool {
	return spec == nil || spec.DeletionPolicy != v1alpha1.DeletionDelete
}

// Composed reports whether the database is a Cluster of ours.
func (d *Database) Composed() bool { return d.ID.composed() }

// InUse reports whether the pod template in the cluster points at this database.
func (d *Database) InUse() bool {
	return d.w.Running() && d.previous.is(d.ID)
}

// Moving reports whether a pod is on another database, or may yet start on one.
func (d *Database) Moving() bool {
	w := d.w
	if !d.InUse() {
		return w.Running()
	}
	return !w.Serving() && slices.ContainsFunc(w.Pods(), func(p *workload.Pod) bool {
		id := ID(p.Annotations[annotationID])
		return p.Alive() && id != "" && !id.is(d.ID)
	})
}

// Replaces reports whether a new Cluster takes the name, and so the address, of the one that the pods know.
func (d *Database) Replaces() bool {
	return d.previous.composed() && d.Composed() && !d.previous.is(d.ID)
}

// undecided waits for a source that says which database to use.
func (d *Database) undecided(source string) error {
	cause := workload.Missing(v1alpha1.TypeDatabaseReady, source)
	if d.previous.composed() {
		return &Halt{Condition: cause} // All that follows from that Cluster must stay.
	}
	d.ID, d.Status.Copy = d.previous, d.isCopy()
	d.w.Hold(cause)
	d.report(cause)
	return nil
}

func (d *Database) retain() bool { return retains(&d.spec) }

// Inherited reports whether the data may be from before coderplane, by the user's own word.
func (d *Database) Inherited() bool {
	return d.w.Adopt && (!d.Composed() || d.origin() == originAdopted)
}

// report sets DatabaseReady. Pods on a database that is down may be edited, since an edit may be
// the cure, but they aren't moved to one.
func (d *Database) report(c plan.Condition) {
	d.w.Report(c)
	switch d.Up = c.True; {
	case d.Up:
	case d.InUse():
		d.w.Await(c)
	default:
		d.w.Hold(c)
	}
}

// externalURL returns the URL of the user's own database, if they have one.
func (d *Database) externalURL() (env.Value, bool, error) {
	given, isGiven := d.w.Env.Given(env.DatabaseURL)
	if isGiven {
		for _, field := range []string{"external", "instances", "storage", "imageName", "resources", "backup", "recovery"} {
			if d.options.UserSet("database", field) {
				return given, false, plan.Invalid("spec.database."+field, "two database sources: remove either this or the database URL in %s", given.Field)
			}
		}
		return given, true, nil
	}
	if d.spec.External == nil {
		return env.Value{}, false, nil
	}

	ref := d.spec.External.URLSecretRef
	use := env.Use{Name: string(ref.Name), Key: cmp.Or(ref.Key, "uri")}
	d.w.Env.Force(env.Secret(env.DatabaseURL, use.Name, use.Key))
	v := env.Value{Text: use.Read(d.w.Observed)[use.Key], Field: "spec.database.external.urlSecretRef"}
	if v.Text == "" {
		// With an empty URL Coder would start a database of its own inside the pod.
		v.Missing = use.String()
	}
	return v, true, nil
}
