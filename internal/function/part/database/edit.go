package database

import (
	"cmp"
	"strconv"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// An edit that may restart PostgreSQL has three parts. The Cluster's annotation.Edits remembers how far it has come.
//
//  1. The trial. Observe puts the settings that the Cluster has in the place of the spec's, so all else goes on as if
//     there were no edit. Meanwhile a pod and a scratch Cluster try the new ones. See decide_trial.go.
//  2. Once the pass is stored, Observe leaves the spec's settings alone, and so the Cluster gets them.
//  3. The restart. Ready waits until the instances serve with them. See decide_restart.go.
//
// The trial of one edit may overlap the restart of the edit before, so each of the two has steps of its own.

// A Trial tries an edit while the Cluster stays as it is.
type Trial struct {
	ID string
	// Wanted are the settings of the spec, and Image is the image of PostgreSQL that they would run.
	Wanted annotation.DatabaseSettings
	Image  string
	// OfInstance is true if a pod is to start PostgreSQL with them.
	OfInstance bool
	// OfStore is true if a scratch Cluster is to archive to their object store.
	OfStore bool
}

// dueTrial returns what must be tried before a Cluster gets the wanted settings, or nil. retry is the user's
// annotation, which starts the trial afresh whenever it changes.
func dueTrial(
	cluster *cnpg.Cluster, edits *annotation.DatabaseEdits, wanted annotation.DatabaseSettings, retry string,
) *Trial {
	applied := edits.Applied
	image := cmp.Or(wanted.ImageName, unnamedImage(cluster, edits))
	knownImage := image == applied.ImageName || image == cluster.Spec.ImageName
	ofInstance := !knownImage || !sameButForImage(wanted.InstanceSettings, applied.InstanceSettings)
	ofStore := canTryStore(wanted) && !sameStore(wanted, applied)

	// To go back to what last served may be the cure of an outage, so it waits for nothing.
	if edits.Restart != nil {
		before := edits.Restart.Before
		if image == before.ImageName && sameButForImage(wanted.InstanceSettings, before.InstanceSettings) {
			ofInstance = false
		}
		if sameStore(wanted, before) {
			ofStore = false
		}
	}
	if !ofInstance && !ofStore {
		return nil
	}
	return &Trial{
		ID:         names.Hash(string(clusterID(cluster)), plan.Hash(applied), plan.Hash(wanted), retry),
		Wanted:     wanted,
		Image:      image,
		OfInstance: ofInstance,
		OfStore:    ofStore,
	}
}

// guardsEdits reports whether an edit needs a trial and has its restart watched. A database that Coder has yet to start
// on has no request to lose. One that remembers no settings is from an earlier release, or is being adopted. Unlike
// InUse this outlasts the Deployment, so that losing the Deployment lets no failed edit through.
func (f *Facts) guardsEdits() bool { return f.Edits != nil && f.Previous.Is(f.ID) }

// restartPending reports whether the instances are restarting for an edit, or are about to be given one.
func restartPending(spec Spec, facts *Facts) bool {
	if facts.Edits == nil {
		return false
	}
	applied := facts.Edits.Applied
	next := spec.settings()
	otherInstances := plan.Hash(applied.InstanceSettings) != plan.Hash(next.InstanceSettings)
	return facts.Edits.Restart != nil || otherInstances || !sameStore(applied, next)
}

// appliedSettings returns the settings that the Cluster has.
func (f *Facts) appliedSettings() annotation.DatabaseSettings {
	applied := f.Edits.Applied
	current := f.Cluster.Spec.ImageName
	// The Cluster may remember a major version that it has only been waiting for, and that the spec no longer asks for.
	if applied.ImageName != "" && majorOf(applied.ImageName) != majorOf(current) {
		applied.ImageName = current
	}
	return applied
}

// holdWithMajorVersion returns the spec with the present settings of the instances for as long as a major version
// waits, since the new ones were tried on that version alone.
func holdWithMajorVersion(spec Spec, facts *Facts) Spec {
	if !facts.guardsEdits() || heldPostgres(spec, facts) == nil {
		return spec
	}
	held := facts.appliedSettings()
	// An edit of the backup goes ahead, as the new version may be waiting for it.
	held.Backup = spec.Backup
	return spec.with(held)
}

// unnamedImage returns the image for a Cluster whose spec names none. That is the one which it has, unless that has
// never served: then to remove the field is to undo the edit. edits may be nil.
func unnamedImage(cluster *cnpg.Cluster, edits *annotation.DatabaseEdits) string {
	current := cluster.Spec.ImageName
	if edits == nil || edits.Restart == nil {
		return current
	}
	before := edits.Restart.Before.ImageName
	dataMajor := cluster.Status.Data.MajorVersion
	if dataMajor != 0 && strconv.Itoa(dataMajor) != majorOf(before) {
		// The data has been upgraded, and there is no way back.
		return current
	}
	return cmp.Or(before, current)
}

// settings returns those fields of the spec whose edit must be tried.
func (s Spec) settings() annotation.DatabaseSettings {
	return annotation.DatabaseSettings{
		Backup: s.Backup,
		InstanceSettings: annotation.InstanceSettings{
			ImageName:                 s.ImageName,
			Parameters:                s.Parameters,
			Resources:                 s.Resources,
			NodeSelector:              s.NodeSelector,
			Tolerations:               s.Tolerations,
			Affinity:                  s.Affinity,
			TopologySpreadConstraints: s.TopologySpreadConstraints,
			PriorityClassName:         s.PriorityClassName,
		},
	}
}

// with returns a copy of the spec that has other settings.
func (s Spec) with(other annotation.DatabaseSettings) Spec {
	s.Backup = other.Backup
	s.ImageName = other.ImageName
	s.Parameters = other.Parameters
	s.Resources = other.Resources
	s.NodeSelector = other.NodeSelector
	s.Tolerations = other.Tolerations
	s.Affinity = other.Affinity
	s.TopologySpreadConstraints = other.TopologySpreadConstraints
	s.PriorityClassName = other.PriorityClassName
	return s
}

// storeOf returns the object store of some settings, or nil.
func storeOf(settings annotation.DatabaseSettings) *v1alpha1.ObjectStore {
	if settings.Backup == nil {
		return nil
	}
	return settings.Backup.ObjectStore
}

// canTryStore reports whether the settings have a store with credentials. A cloud identity is bound to the instances'
// ServiceAccount, which the plugin doesn't let read a scratch Cluster's store.
func canTryStore(settings annotation.DatabaseSettings) bool {
	store := storeOf(settings)
	return store != nil && store.CredentialsSecretRef != nil
}

func sameStore(a, b annotation.DatabaseSettings) bool {
	return plan.Hash(storeOf(a)) == plan.Hash(storeOf(b))
}

// sameButForImage compares all but the image. That is left to the caller, since settings that name none still run one.
func sameButForImage(a, b annotation.InstanceSettings) bool {
	a.ImageName = ""
	b.ImageName = ""
	return plan.Hash(a) == plan.Hash(b)
}
