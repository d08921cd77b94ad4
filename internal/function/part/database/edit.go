package database

import (
	"cmp"
	"strconv"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// An edit that may restart PostgreSQL takes three steps, and the Cluster's annotation.Edits says which is due.
//
//  1. The trial. Observe puts the settings that the Cluster has in the place of the spec's, so all else goes on as if
//     there were no edit. Meanwhile a pod and a scratch Cluster try the new ones.
//  2. Once the pass is stored, the Cluster gets them.
//  3. The restart. Ready waits until the instances serve with them.

// settings returns those that an edit must be tried for.
func (s Spec) settings() annotation.DatabaseSettings {
	return annotation.DatabaseSettings{Backup: s.Backup, InstanceSettings: annotation.InstanceSettings{
		ImageName: s.ImageName, Parameters: s.Parameters, Resources: s.Resources,
		NodeSelector: s.NodeSelector, Tolerations: s.Tolerations, Affinity: s.Affinity,
		TopologySpreadConstraints: s.TopologySpreadConstraints, PriorityClassName: s.PriorityClassName,
	}}
}

// with returns the spec with other settings.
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

// sameButForImage leaves the image to the caller, since settings that name none still run one.
func sameButForImage(a, b annotation.InstanceSettings) bool {
	a.ImageName, b.ImageName = "", ""
	return plan.Hash(a) == plan.Hash(b)
}

// unnamedImage returns the image of a Cluster whose spec names none. That is the one which it has, unless that has
// never served: then to remove the field is to undo the edit.
func (f *Facts) unnamedImage() string {
	current := f.Cluster.Spec.ImageName
	if f.Edits == nil || f.Edits.Restart == nil {
		return current
	}
	before := f.Edits.Restart.Before.ImageName
	dataMajor := f.Cluster.Status.Data.MajorVersion
	if dataMajor != 0 && strconv.Itoa(dataMajor) != majorOf(before) {
		return current // The data has been upgraded, and there is no way back.
	}
	return cmp.Or(before, current)
}

// guarded reports whether an edit takes the three steps. A database that Coder has yet to start on has no request to
// lose. One that remembers no settings is from an earlier release, or is being adopted. Unlike InUse this outlasts the
// Deployment, so that losing that lets no failed edit through.
func (f *Facts) guarded() bool { return f.Edits != nil && f.Previous.Is(f.ID) }

// dueTrial returns what must be tried before the Cluster gets the wanted settings, or nil. retry is the user's
// annotation.
func (f *Facts) dueTrial(wanted annotation.DatabaseSettings, retry string) *Trial {
	if !f.guarded() {
		return nil
	}
	applied := f.Edits.Applied
	image := cmp.Or(wanted.ImageName, f.unnamedImage())
	knownImage := image == applied.ImageName || image == f.Cluster.Spec.ImageName
	t := &Trial{
		ID:     names.Hash(string(f.ID), plan.Hash(applied), plan.Hash(wanted), retry),
		Wanted: wanted, Image: image,
		OfInstance: !knownImage || !sameButForImage(wanted.InstanceSettings, applied.InstanceSettings),
		OfStore:    canTryStore(wanted) && !sameStore(wanted, applied),
	}
	// To go back to what last served may be the cure of an outage, so it waits for nothing.
	if restart := f.Edits.Restart; restart != nil {
		before := restart.Before
		undone := image == before.ImageName && sameButForImage(wanted.InstanceSettings, before.InstanceSettings)
		t.OfInstance = t.OfInstance && !undone
		t.OfStore = t.OfStore && !sameStore(wanted, before)
	}
	if !t.OfInstance && !t.OfStore {
		return nil
	}
	return t
}

// A Trial tries an edit while the Cluster stays as it is.
type Trial struct {
	ID string
	// Wanted are the settings of the spec, and Image is the one that they would run.
	Wanted annotation.DatabaseSettings
	Image  string
	// OfInstance is true if a pod starts PostgreSQL with them, and OfStore if a scratch Cluster archives to their store.
	OfInstance, OfStore bool
}

func (s Spec) trialName(id string) string {
	return names.Bounded(s.name()+"-trial-"+id, maxScratchName)
}

func (s Spec) restartName(id string) string {
	return names.Bounded(s.name()+"-restart-"+id, maxScratchName)
}
