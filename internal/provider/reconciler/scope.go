package reconciler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// A Scope is what one reconcile of one resource works with. A kind's external client embeds it.
type Scope struct {
	Resource Managed
	Coder    *coder.Client // Has the ProviderConfig's token, or none if the kind bootstraps.
	Kube     client.Client // A change to a Secret or ConfigMap that it has read triggers a reconcile.
	Now      time.Time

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
	tokenSecret  string          // For messages.
	redacted     []string
	departedAt   time.Time // When the resource went, if this is the copy that it left as a revocation.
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

// Allows reports whether a resource's management policies allow an action.
func Allows(mg Managed, action xpv2.ManagementAction) bool {
	policies := mg.GetManagementPolicies()
	return slices.Contains(policies, xpv2.ManagementActionAll) || slices.Contains(policies, action)
}

// Organization returns the one that a spec names, or the default. While deleting, one that is gone is uuid.Nil.
func (s *Scope) Organization(ctx context.Context, name string, r v1alpha1.OrganizationReferences) (uuid.UUID, error) {
	name, err := s.resolve(ctx, v1alpha1.KindOrganization, name, r.OrganizationRef, r.OrganizationSelector)
	if err != nil {
		return uuid.Nil, err
	}
	id, err := s.Coder.OrganizationID(ctx, name)
	if coder.Is(err, coder.NotFound) && !s.Deleting() {
		return id, Problemf(v1alpha1.ReasonInvalid, msgNoOrganization, cmp.Or(name, "default"))
	}
	return id, Wrap(coder.IgnoreNotFound(err), "find the organization")
}

// FindTemplate returns the template with an ID, or else with a name in the organization that a spec names.
func (s *Scope) FindTemplate(
	ctx context.Context, name, organization string, r v1alpha1.OrganizationReferences,
) (t codersdk.Template, err error) {
	if id, ok := coder.AsID(name); ok {
		t, err = s.Coder.Template(ctx, id)
	} else {
		var org uuid.UUID
		if org, err = s.Organization(ctx, organization, r); err != nil {
			return t, err
		}
		t, err = s.Coder.TemplateByName(ctx, org, name)
	}
	if coder.Is(err, coder.NotFound) {
		return t, Problemf(v1alpha1.ReasonInputMissing, msgNoTemplate, name)
	}
	return t, Wrap(err, "get the template")
}
