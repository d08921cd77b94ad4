package reconciler

import (
	"context"
	"maps"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/provider/coder"
)

// A Scope is what one reconcile of one resource works with. A kind's external client embeds it.
type Scope struct {
	Resource Managed
	Coder    *coder.Client // Has the ProviderConfig's token, or none if the kind bootstraps.
	Kube     client.Client // A change to a Secret or ConfigMap that it has read triggers a reconcile.
	Now      time.Time
	// CoderNamespace is where Coder runs. It is empty unless the resource may learn about that Coder's pods and volumes.
	CoderNamespace string

	// Observe may set these, for what an ExternalObservation can't say.
	Waiting        *Problem  // Why the resource isn't ready, where no call of ours would help.
	RemovalsHeld   *Problem  // Why access that the spec takes away stays. It outranks Waiting, and keeps a revocation.
	MaintenanceDue bool      // Call Update although the spec is in force, and stay ready.
	RequeueAt      time.Time // When to reconcile again, if that is before the next poll.

	r            *Reconciler
	before       Managed         // The resource as it was read.
	ready        *xpv2.Condition // Nil until it is known.
	problem      *Problem        // The last one reported.
	changedCoder bool            // The next reconcile has something new to see.
	tokenSecret  string          // The name of the Secret with the token, for messages.
	redacted     []string        // The secrets that Hide was given.
	departedAt   time.Time       // When the resource went, if this is the copy that it left as a revocation.
	deed         deed            // As it was when this reconcile began.
	owned        []string        // The IDs that Hold was given.
	leftObject   bool            // The deletion leaves the object in Coder on purpose.
}

// The managed reconciler hands nothing but the context to both its client and its connector.
type scopeKey struct{}

func scopeOf(ctx context.Context) *Scope {
	s, _ := ctx.Value(scopeKey{}).(*Scope)
	return s
}

// Disconnect does nothing, since the Dialer keeps the connections.
func (s *Scope) Disconnect(context.Context) error { return nil }

// Sources returns what reads Git repositories and registries.
func (s *Scope) Sources() Sources { return s.r.Sources }

// Deleting reports whether the resource is being deleted. Its inputs may be gone by then.
func (s *Scope) Deleting() bool { return meta.WasDeleted(s.Resource) }

// Annotate stores annotations on the resource at once. An empty value removes its key.
func (s *Scope) Annotate(ctx context.Context, changes map[string]string) error {
	old := maps.Clone(s.Resource.GetAnnotations())
	meta.AddAnnotations(s.Resource, changes)
	for key, value := range changes {
		if value == "" {
			meta.RemoveAnnotations(s.Resource, key)
		}
	}
	if maps.Equal(old, s.Resource.GetAnnotations()) {
		return nil
	}
	if err := s.Kube.Update(ctx, s.Resource); err != nil {
		// The rest of this reconcile must not rely on what wasn't stored.
		s.Resource.SetAnnotations(old)
		return Wrap(err, "annotate the resource")
	}
	return nil
}
