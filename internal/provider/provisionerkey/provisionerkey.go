// Package provisionerkey keeps keys for external provisioners.
package provisionerkey

import (
	"context"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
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

	org uuid.UUID
	key *codersdk.ProvisionerKey
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.ProvisionerKey) (o managed.ExternalObservation, err error) {
	if e.OnlyObserves() {
		return e.look(ctx)
	}
	secret, err := e.ConnectionSecret(ctx)
	if err != nil {
		return o, err
	}
	if e.org, err = e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences); err != nil {
		return o, err
	}
	// The list comes first: it is the call that tells a missing licence or API from a refused key.
	keys, err := e.list(ctx)
	if err != nil {
		return o, err
	}
	stored, err := e.Coder.ProvisionerKeyID(ctx, e.Hide(secret.Value(v1alpha1.KeyProvisionerKey)))
	if err != nil {
		return o, reconciler.Wrap(err, "check the stored key")
	}
	identify := func(k codersdk.ProvisionerKey) reconciler.Identity {
		name := within(k.OrganizationID, k.Name)
		return reconciler.Identity{
			ID: e.id(k), Name: name, CreatedAt: k.CreatedAt, Proven: k.ID == stored, Wanted: e.named(k),
		}
	}
	var taken bool
	if e.key, taken = reconciler.Find(e.Scope, keys, e.spec.AdoptExisting, identify); taken && !e.spec.AdoptExisting {
		return o, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
	}
	o.ResourceExists, o.ConnectionDetails = e.key != nil, secret.Data
	*e.status = v1alpha1.ProvisionerKeyObservation{}
	if e.key == nil || e.Deleting() {
		return o, nil
	}
	e.status.ID = e.key.ID.String()
	o.ResourceUpToDate = e.key.ID == stored && e.named(*e.key) && maps.Equal(e.key.Tags, e.spec.Tags)
	if err := e.Record(ctx, externalName(*e.key), true); err != nil {
		return o, err
	}
	e.status.Daemons, err = e.daemons(ctx)
	return o, err
}

// look reports anyone's key. Tags that the spec leaves out are no difference.
func (e *external) look(ctx context.Context) (o managed.ExternalObservation, err error) {
	if e.org, err = e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences); err != nil {
		return o, err
	}
	keys, err := e.list(ctx)
	if err != nil {
		return o, err
	}
	e.key = reconciler.FindToObserve(e.Scope, keys, func(k codersdk.ProvisionerKey) reconciler.Identity {
		return reconciler.Identity{ID: e.id(k), Wanted: e.named(k)}
	})
	if e.key == nil {
		*e.status = v1alpha1.ProvisionerKeyObservation{}
		return o, nil
	}
	e.status.ID = e.key.ID.String()
	e.status.Observed = &v1alpha1.ObservedProvisionerKey{Name: e.key.Name, Tags: e.key.Tags}
	o.ResourceExists, o.ResourceUpToDate = true, len(e.spec.Tags) == 0 || maps.Equal(e.key.Tags, e.spec.Tags)
	e.status.Daemons, err = e.daemons(ctx)
	return o, err
}

// daemons returns an empty list rather than nil, which in the status means that Coder has not been asked.
func (e *external) daemons(ctx context.Context) ([]string, error) {
	all, err := e.Coder.ListProvisionerKeyDaemons(ctx, e.key.OrganizationID)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the provisioners")
	}
	names := []string{}
	for _, k := range all {
		for _, d := range k.Daemons {
			if k.Key.ID == e.key.ID {
				names = append(names, d.Name)
			}
		}
	}
	slices.Sort(names)
	return names, nil
}

// list returns the keys of the organization, and of the one in which our key was last seen.
func (e *external) list(ctx context.Context) (all []codersdk.ProvisionerKey, err error) {
	before, _ := uuid.Parse(path.Dir(e.ExternalName()))
	for _, org := range slices.Compact([]uuid.UUID{e.org, before}) {
		if org == uuid.Nil {
			continue
		}
		keys, err := e.Coder.ListProvisionerKeys(ctx, org)
		if err != nil && (org == e.org || !coder.Is(err, coder.NotFound)) {
			return nil, reconciler.Wrap(err, "list the provisioner keys")
		}
		all = append(all, keys...)
	}
	return all, nil
}

func (e *external) named(k codersdk.ProvisionerKey) bool {
	return k.OrganizationID == e.org && strings.EqualFold(k.Name, e.spec.Name)
}

// id returns a key's external name, or Coder's bare ID if the user has given that.
func (e *external) id(k codersdk.ProvisionerKey) string {
	if k.ID.String() == e.ExternalName() {
		return e.ExternalName()
	}
	return externalName(k)
}

func externalName(k codersdk.ProvisionerKey) string { return within(k.OrganizationID, k.ID.String()) }

func within(org uuid.UUID, name string) string { return org.String() + "/" + name }

func (e *external) Create(ctx context.Context, _ *v1alpha1.ProvisionerKey) (c managed.ExternalCreation, err error) {
	req := codersdk.CreateProvisionerKeyRequest{Name: e.spec.Name, Tags: map[string]string{}}
	maps.Copy(req.Tags, e.spec.Tags)
	err = e.CreateNamed(ctx, within(e.org, e.spec.Name), func() error {
		res, err := e.Coder.CreateProvisionerKey(ctx, e.org, req)
		c.ConnectionDetails = managed.ConnectionDetails{v1alpha1.KeyProvisionerKey: []byte(e.Hide(res.Key))}
		return err
	})
	return c, reconciler.Wrap(err, "create the provisioner key")
}

// Update replaces the key, since Coder can neither edit one nor show it again.
func (e *external) Update(ctx context.Context, cr *v1alpha1.ProvisionerKey) (managed.ExternalUpdate, error) {
	if _, err := e.Delete(ctx, cr); err != nil {
		return managed.ExternalUpdate{}, err
	}
	c, err := e.Create(ctx, cr)
	return managed.ExternalUpdate(c), err
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.ProvisionerKey) (managed.ExternalDelete, error) {
	err := e.Coder.DeleteProvisionerKey(ctx, e.key.OrganizationID, url.PathEscape(e.key.Name))
	return managed.ExternalDelete{}, reconciler.Wrap(err, "delete the provisioner key")
}
