// Package provisionerkey keeps keys for external provisioners.
//
// Coder shows a key once and can't edit it, so a key that differs from the spec, or that the Secret has lost, is
// replaced. provisionerkey.go is the external client, and find.go picks the resource's key.
package provisionerkey

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of ProvisionerKey.
var Kind = reconciler.Kind{
	Name:      v1alpha1.KindProvisionerKey,
	Connector: reconciler.WithConnector(connect),
	Feature:   "provisioner keys",
	Revokes:   true,
}

func connect(s *reconciler.Scope, cr *v1alpha1.ProvisionerKey) managed.TypedExternalClient[*v1alpha1.ProvisionerKey] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.ProvisionerKeyParameters
	status *v1alpha1.ProvisionerKeyObservation

	// Observe sets these for the call that follows it.
	org uuid.UUID                // The organization that the spec names.
	key *codersdk.ProvisionerKey // Nil if Coder has none of ours.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.ProvisionerKey) (managed.ExternalObservation, error) {
	if e.OnlyObserves() {
		return e.observeOnly(ctx)
	}
	secret, err := e.ConnectionSecret(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.org, err = e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	// The list comes first: it is the call that tells a missing licence or API from a refused key.
	keys, err := e.list(ctx, e.org)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	stored := e.Hide(secret.Value(v1alpha1.KeyProvisionerKey))
	storedID, err := e.Coder.ProvisionerKeyID(ctx, stored)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "check the stored key")
	}
	e.key, err = e.find(keys, e.org, storedID)
	if err != nil {
		return managed.ExternalObservation{}, err
	}

	*e.status = v1alpha1.ProvisionerKeyObservation{}
	if e.key == nil || e.Deleting() {
		return managed.ExternalObservation{ResourceExists: e.key != nil, ConnectionDetails: secret.Data}, nil
	}
	e.status.ID = e.key.ID.String()
	if err := e.Record(ctx, externalName(*e.key), true); err != nil {
		return managed.ExternalObservation{}, err
	}
	e.status.Daemons, err = e.daemons(ctx, e.key)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	upToDate := e.key.ID == storedID && e.hasWantedName(*e.key, e.org) && maps.Equal(e.key.Tags, e.spec.Tags)
	return managed.ExternalObservation{
		ResourceExists:    true,
		ResourceUpToDate:  upToDate,
		ConnectionDetails: secret.Data,
	}, nil
}

// observeOnly is Observe for a resource that only observes, and so reports anyone's key.
func (e *external) observeOnly(ctx context.Context) (managed.ExternalObservation, error) {
	org, err := e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	keys, err := e.list(ctx, org)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	key := reconciler.FindToObserve(e.Scope, keys, func(key codersdk.ProvisionerKey) reconciler.Identity {
		return e.identify(key, org)
	})
	if key == nil {
		*e.status = v1alpha1.ProvisionerKeyObservation{}
		return managed.ExternalObservation{}, nil
	}

	e.status.ID = key.ID.String()
	e.status.Observed = &v1alpha1.ObservedProvisionerKey{Name: key.Name, Tags: key.Tags}
	e.status.Daemons, err = e.daemons(ctx, key)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	// A spec that only observes need not repeat the tags.
	upToDate := len(e.spec.Tags) == 0 || maps.Equal(key.Tags, e.spec.Tags)
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: upToDate}, nil
}

// daemons returns the names of the provisioners that use a key. It returns an empty list rather than nil, which in the
// status means that Coder has not been asked.
func (e *external) daemons(ctx context.Context, key *codersdk.ProvisionerKey) ([]string, error) {
	byKey, err := e.Coder.ListProvisionerKeyDaemons(ctx, key.OrganizationID)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the provisioners")
	}
	names := []string{}
	for _, entry := range byKey {
		if entry.Key.ID != key.ID {
			continue
		}
		for _, daemon := range entry.Daemons {
			names = append(names, daemon.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.ProvisionerKey) (managed.ExternalCreation, error) {
	req := codersdk.CreateProvisionerKeyRequest{Name: e.spec.Name, Tags: map[string]string{}}
	maps.Copy(req.Tags, e.spec.Tags)

	var key string
	err := e.CreateNamed(ctx, inOrganization(e.org, e.spec.Name), func() error {
		created, err := e.Coder.CreateProvisionerKey(ctx, e.org, req)
		key = e.Hide(created.Key)
		return err
	})
	if err != nil {
		return managed.ExternalCreation{}, reconciler.Wrap(err, "create the provisioner key")
	}
	details := managed.ConnectionDetails{v1alpha1.KeyProvisionerKey: []byte(key)}
	return managed.ExternalCreation{ConnectionDetails: details}, nil
}

// Update replaces the key, since Coder can neither edit one nor show it again.
func (e *external) Update(ctx context.Context, cr *v1alpha1.ProvisionerKey) (managed.ExternalUpdate, error) {
	if _, err := e.Delete(ctx, cr); err != nil {
		return managed.ExternalUpdate{}, err
	}
	creation, err := e.Create(ctx, cr)
	return managed.ExternalUpdate(creation), err
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.ProvisionerKey) (managed.ExternalDelete, error) {
	err := e.Coder.DeleteProvisionerKey(ctx, e.key.OrganizationID, url.PathEscape(e.key.Name))
	return managed.ExternalDelete{}, reconciler.Wrap(err, "delete the provisioner key")
}
