package reconciler

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
)

// A Pass is one reconciliation of one resource.
type Pass struct {
	// Resource is the managed resource. Changes to its status are saved when the pass ends.
	Resource Managed
	// Coder has the ProviderConfig's token, or none if the kind bootstraps.
	Coder *coder.Client
	// Kube reads from the API server.
	Kube client.Client
	// Now is when the pass began.
	Now time.Time

	kind        Kind
	options     Options
	credentials string   // where the token came from, for messages
	secrets     []string // what must not appear in a message

	before   Managed         // the resource as it was read
	ready    *xpv2.Condition // nil until the pass knows
	problem  *Problem
	due      time.Time
	progress bool // Coder was changed, so the next pass has something new to see
}

// Deleting reports whether the resource is being deleted. Its inputs may be gone by then.
func (p *Pass) Deleting() bool { return meta.WasDeleted(p.Resource) }

// May reports whether the management policies allow an action.
func (p *Pass) May(action xpv2.ManagementAction) bool { return Allows(p.Resource, action) }

// Allows reports whether a resource's management policies allow an action.
func Allows(mg Managed, action xpv2.ManagementAction) bool {
	policies := mg.GetManagementPolicies()
	return slices.Contains(policies, xpv2.ManagementActionAll) || slices.Contains(policies, action)
}

// Annotate stores annotations on the resource at once. An empty value removes its key.
func (p *Pass) Annotate(ctx context.Context, changes map[string]string) error {
	old := p.Resource.GetAnnotations()
	all := map[string]string{}
	maps.Copy(all, old)
	for key, value := range changes {
		all[key] = value
		if value == "" {
			delete(all, key)
		}
	}
	if maps.Equal(all, old) {
		return nil
	}
	p.Resource.SetAnnotations(all)
	if err := p.Kube.Update(ctx, p.Resource); err != nil {
		p.Resource.SetAnnotations(old)
		return Wrap(err, "annotate the resource")
	}
	return nil
}

// Claim records that the object called name is ours, and then runs create. It is for objects that
// carry no mark in Coder: after a crash or a lost reply, Claimed tells ours from a stranger's.
func (p *Pass) Claim(ctx context.Context, name string, create func() error) error {
	again := p.Claimed(name)
	if err := p.Annotate(ctx, map[string]string{v1alpha1.AnnotationCreating: name}); err != nil {
		return err
	}
	err := create()
	// A conflict may be with our own earlier request, if that arrived late.
	if coder.Is(err, coder.None) || (again && coder.Is(err, coder.Conflict)) {
		return err
	}
	// Coder made nothing, so whatever takes the name from now on is someone else's.
	return errors.Join(err, p.Annotate(ctx, map[string]string{v1alpha1.AnnotationCreating: ""}))
}

// Claimed reports whether an earlier pass may have created the object called name.
func (p *Pass) Claimed(name string) bool {
	return strings.EqualFold(p.Resource.GetAnnotations()[v1alpha1.AnnotationCreating], name)
}

// Remember stores the external name of our object. Settled also ends the claim on its name.
func (p *Pass) Remember(ctx context.Context, externalName string, settled bool) error {
	changes := map[string]string{meta.AnnotationKeyExternalName: externalName}
	if settled {
		changes[v1alpha1.AnnotationCreating] = ""
	}
	return p.Annotate(ctx, changes)
}

// Organization resolves forProvider.organization. While deleting, one that is gone is uuid.Nil.
func (p *Pass) Organization(ctx context.Context, name string) (uuid.UUID, error) {
	id, err := p.Coder.OrganizationID(ctx, name)
	if !coder.Is(err, coder.NotFound) {
		return id, Wrap(err, "find the organization")
	}
	if p.Deleting() {
		return uuid.Nil, nil
	}
	return id, Problemf(v1alpha1.ReasonInvalid, "Coder has no organization %q that the token may see: create it, or name another", cmp.Or(name, "default"))
}

// Hide keeps a secret out of this pass's conditions, events and logs, should Coder repeat it.
func (p *Pass) Hide(secret string) string {
	// Terraform's messages arrive line by line, and with their white space folded.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minSecretLength {
			p.secrets = append(p.secrets, line, strings.Join(strings.Fields(line), " "))
		}
	}
	return secret
}

const (
	// Blanking shorter values would garble ordinary words, and so give the value away.
	minSecretLength  = 4
	maxMessageLength = 2000
)

func (p *Pass) scrub(message string) string {
	slices.SortFunc(p.secrets, func(a, b string) int { return len(b) - len(a) })
	for _, s := range p.secrets {
		message = strings.ReplaceAll(message, s, "[secret]")
	}
	if len(message) > maxMessageLength {
		message = strings.ToValidUTF8(message[:maxMessageLength], "") + "..."
	}
	return message
}
