// Package reconciler runs a managed kind under crossplane-runtime's managed reconciler, and adds
// what all kinds here share: the connection to Coder, a Ready condition that always says why,
// retries, deletion that lets go, and watches on what a resource refers to.
package reconciler

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/coder"
)

// Managed is a resource of any managed kind.
type Managed interface {
	resource.ModernManaged
	ManagedStatus() *xpv2.ManagedResourceStatus
}

// A Kind is one managed kind's behaviour.
type Kind struct {
	// Name of the kind.
	Name string
	// External returns what acts on Coder for one pass.
	External func(*Pass) External
	// Inputs names the Secrets and ConfigMaps that a resource reads or writes, besides its connection Secret.
	Inputs func(Managed) Inputs
	// Bootstraps is for the kind that makes the ProviderConfig's token. It connects without one,
	// watches closely for Coder to come up, and deletes nothing.
	Bootstraps bool
	// LeavesMarker is for a kind that knows its object by the external name alone. A deletion that
	// lets go hands that on to the next resource of the same name.
	LeavesMarker bool
}

// Inputs are names in a resource's namespace.
type Inputs struct {
	Secrets    []string
	ConfigMaps []string
}

// An External acts on Coder for one pass over one resource. Observe comes first, so the other
// methods may use what it found.
type External interface {
	Observe(ctx context.Context) (Observation, error)
	Create(ctx context.Context) (managed.ConnectionDetails, error)
	Update(ctx context.Context) (managed.ConnectionDetails, error)
	Delete(ctx context.Context) error
}

// An Observation is what Observe found.
type Observation struct {
	// Exists is false if Create is due.
	Exists bool
	// Drifted is true if Coder differs from the spec, and Update is due.
	Drifted bool
	// Upkeep is true if Update is due although the spec is in force.
	Upkeep bool
	// Waiting is why the resource isn't ready, where no call of ours would help.
	Waiting *Problem
	// Due is a time at which to look again, if that comes before the next poll.
	Due time.Time
	// Details are the connection details that are stored already.
	Details managed.ConnectionDetails
}

// Options are what every reconciler needs.
type Options struct {
	// Client must read from the API server: a stale Secret would cost a working token.
	Client   client.Client
	Dialer   *coder.Dialer
	Logger   logging.Logger
	Recorder event.Recorder
	Metrics  managed.MetricRecorder
	Now      func() time.Time

	// Poll is how often a resource at rest is compared with Coder.
	Poll time.Duration
	// DeletionTimeout is how long a deletion tries before it lets go.
	DeletionTimeout time.Duration
}
