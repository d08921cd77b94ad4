package reconciler

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// Deeds: a resource's annotations say which object in Coder is its own, and a restore defeats them in two ways. If the
// namespace was lost, the resource is applied anew and has no annotations. If the database goes back, it may hold an
// object that the resource has replaced since, and whose ID the annotations no longer have.
//
// So the provider also keeps a deed for each resource: the IDs of the objects that it has owned. A deed is a ConfigMap
// in the provider's own namespace, where it outlives the tenant's and no tenant can write it. It goes by the resource's
// namespace, kind and name, so it passes to the resource that is applied again. Coder never gives an ID to another
// object, so a deed can't make a namesake ours.

const (
	deedPrefix = "coderplane-deed-"
	// maxDeedIDs bounds a deed. An object that was replaced more often than this since a backup must be adopted.
	maxDeedIDs = 32
	// deedRetention is how long a deed outlives its resource, and so how long a restore may take to come.
	deedRetention = 90 * 24 * time.Hour
	// deedSweepInterval spares the deletion of a whole namespace a list of all deeds for each resource.
	deedSweepInterval = time.Hour
)

// A deed is stored in an annotation and not as data, so that a poll finds it in the cache of ConfigMaps' metadata.
type deed struct {
	// IDs are those of the objects that the resource has owned, the latest last.
	IDs []string `json:"ids"`
	// Memory is a copy of the annotation that Kind.MemoryKey names.
	Memory string `json:"memory,omitempty"`
	// ReleasedAt is when the resource went. It is zero while there is one.
	ReleasedAt time.Time `json:"releasedAt,omitzero"`
}

// deedIn takes an annotation that it can't read for an empty deed.
func deedIn(configMap metav1.Object) deed {
	var stored deed
	if json.Unmarshal([]byte(configMap.GetAnnotations()[v1alpha1.AnnotationDeed]), &stored) != nil {
		return deed{}
	}
	return stored
}

func (d deed) String() string {
	raw, _ := json.Marshal(d) // It is plain data.
	return string(raw)
}

// nextDeed returns a deed brought up to date with what Observe has found.
func (s *Scope) nextDeed(last deed) deed {
	var former []string
	// Settings that a resource has left may be anyone's by now.
	if !s.r.kind.ManagesSettings {
		former = slices.DeleteFunc(slices.Clone(last.IDs), func(id string) bool { return slices.Contains(s.owned, id) })
	}
	ids := slices.Concat(former, s.owned)
	return deed{IDs: ids[max(0, len(ids)-maxDeedIDs):], Memory: s.Resource.GetAnnotations()[s.r.kind.MemoryKey]}
}

// Hold enters an object of ours in the deed, once Observe has returned. Record calls it, so only a kind that keeps its
// evidence elsewhere needs to. No other object may ever get the same ID.
func (s *Scope) Hold(id string) {
	if id != "" && !slices.Contains(s.owned, id) {
		s.owned = append(s.owned, id)
	}
}

// Held reports whether this resource, or an earlier one of its namespace and name, has owned the object with that ID.
func (s *Scope) Held(id string) bool { return slices.Contains(s.deed.IDs, id) }

// HasDeed reports whether Held is true of any ID.
func (s *Scope) HasDeed() bool { return len(s.deed.IDs) > 0 }

// HeldMemory returns the deed's copy of the annotation that Kind.MemoryKey names, or "".
func (s *Scope) HeldMemory() string { return s.deed.Memory }

// deedHolder names the resource. Unlike Scope.writer it has the namespace, since all deeds are in one.
func (s *Scope) deedHolder() string { return s.Resource.GetNamespace() + "/" + s.writer() }

func (s *Scope) deedKey() client.ObjectKey {
	sum := sha256.Sum256([]byte(s.deedHolder()))
	return client.ObjectKey{Namespace: s.r.Namespace, Name: fmt.Sprintf("%s%x", deedPrefix, sum[:16])}
}

// usesDeed is false for a resource that owns nothing, and for a revocation, since the deed may be a successor's by now.
func (s *Scope) usesDeed() bool { return !s.OnlyObserves() && !s.Departed() }

// loadDeed reads from the cache. Its lag is harmless, since the resource's annotations have whatever is recent.
func (s *Scope) loadDeed(ctx context.Context) error {
	if !s.usesDeed() {
		return nil
	}
	cached := &metav1.PartialObjectMetadata{}
	cached.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	err := s.r.mgr.GetCache().Get(ctx, s.deedKey(), cached)
	s.deed = deedIn(cached)
	return Wrap(client.IgnoreNotFound(err), "read the deed")
}

// readDeed returns the deed's ConfigMap as the API server has it. One that is missing comes back empty.
func (s *Scope) readDeed(ctx context.Context) (*corev1.ConfigMap, error) {
	key := s.deedKey()
	stored := &corev1.ConfigMap{}
	err := s.r.mgr.GetAPIReader().Get(ctx, key, stored)
	stored.Namespace = key.Namespace
	stored.Name = key.Name
	return stored, Wrap(client.IgnoreNotFound(err), fmt.Sprintf("get ConfigMap %q", key.Name))
}

func (s *Scope) writeDeed(ctx context.Context, stored *corev1.ConfigMap, d deed) error {
	want := stored.DeepCopy()
	meta.AddLabels(want, map[string]string{v1alpha1.LabelDeed: s.r.kind.Name})
	meta.AddAnnotations(want, map[string]string{v1alpha1.AnnotationDeed: d.String()})
	want.Data = map[string]string{"resource": s.deedHolder()}
	return Wrap(s.write(ctx, stored, want), fmt.Sprintf("write ConfigMap %q", stored.Name))
}

// saveDeed stores what Observe has found to be ours. A mere copy must not hold up a renewal or a demotion, so a failure
// is only a warning, and the next poll tries again.
func (s *Scope) saveDeed(ctx context.Context) {
	if !s.usesDeed() || s.Deleting() || len(s.owned) == 0 {
		return
	}
	if s.nextDeed(s.deed).String() == s.deed.String() {
		return
	}
	stored, err := s.readDeed(ctx)
	if err == nil {
		err = s.writeDeed(ctx, stored, s.nextDeed(deedIn(stored)))
	}
	if err != nil {
		s.warn(EventDeedNotSaved, fmt.Sprintf(msgDeedNotSaved, s.r.kind.Name, err))
	}
}

// releaseDeed is called when the resource goes. The deed stays for a while even if the object was deleted, since a
// restore brings that back. It goes at once only if the user has let go of the object.
func (s *Scope) releaseDeed(ctx context.Context) error {
	stored, err := s.readDeed(ctx)
	if err != nil || stored.ResourceVersion == "" {
		return err
	}
	// Nobody lets go of anything by losing a namespace.
	if s.letsGo() && !s.namespaceTerminating(ctx) {
		err := s.Kube.Delete(ctx, stored)
		return Wrap(client.IgnoreNotFound(err), fmt.Sprintf("delete ConfigMap %q", stored.Name))
	}

	released := deedIn(stored)
	released.ReleasedAt = s.Now.UTC()
	err = s.writeDeed(ctx, stored, released)
	if err == nil {
		err = s.sweepDeeds(ctx)
	}
	// A deed that stays too long does no harm, and is no reason to hold up a deletion.
	if err != nil {
		s.r.Logger.Info("Cannot expire deeds", "error", err)
	}
	return nil
}

// letsGo reports whether a deletion leaves something in Coder that someone else may take up.
func (s *Scope) letsGo() bool {
	return !Allows(s.Resource, xpv2.ManagementActionDelete) || s.leftObject || s.r.kind.ManagesSettings
}

// sweepDeeds deletes those of the kind whose retention has ended. Only deletions add to them, so it is enough that
// deletions call it.
func (s *Scope) sweepDeeds(ctx context.Context) error {
	if last := s.r.deedsSweptAt.Load(); last != nil && s.Now.Sub(*last) < deedSweepInterval {
		return nil
	}
	s.r.deedsSweptAt.Store(new(s.Now))

	all := &corev1.ConfigMapList{}
	ofKind := client.MatchingLabels{v1alpha1.LabelDeed: s.r.kind.Name}
	if err := s.r.mgr.GetAPIReader().List(ctx, all, client.InNamespace(s.r.Namespace), ofKind); err != nil {
		return Wrap(err, "list the deeds")
	}
	for _, stored := range all.Items {
		releasedAt := deedIn(&stored).ReleasedAt
		if releasedAt.IsZero() || s.Now.Sub(releasedAt) < deedRetention {
			continue
		}
		// The precondition spares a deed that a new resource has just taken up.
		err := s.Kube.Delete(ctx, &stored, client.Preconditions{ResourceVersion: &stored.ResourceVersion})
		if client.IgnoreNotFound(err) != nil {
			return Wrap(err, fmt.Sprintf("delete ConfigMap %q", stored.Name))
		}
	}
	return nil
}
