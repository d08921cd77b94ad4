// Package provisionerkey keeps keys for external provisioners.
package provisionerkey

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// Kind is the behaviour of ProvisionerKey.
var Kind = reconciler.Kind{
	Name:         v1alpha1.KindProvisionerKey,
	LeavesMarker: true,
	External: func(p *reconciler.Pass) reconciler.External {
		cr := p.Resource.(*v1alpha1.ProvisionerKey)
		return &external{Pass: p, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
	},
}

type external struct {
	*reconciler.Pass
	spec   v1alpha1.ProvisionerKeyParameters
	status *v1alpha1.ProvisionerKeyObservation

	org uuid.UUID
	key *codersdk.ProvisionerKey
}

func (e *external) Observe(ctx context.Context) (reconciler.Observation, error) {
	secret, err := e.ConnectionSecret(ctx)
	if err != nil {
		return reconciler.Observation{}, err
	}
	if e.org, err = e.Organization(ctx, e.spec.Organization); err != nil {
		return reconciler.Observation{}, err
	}
	// The list comes first: it is the call that tells a missing licence or API from a refused key.
	keys, err := e.list(ctx)
	if err != nil {
		return reconciler.Observation{}, err
	}
	stored, err := e.Coder.ProvisionerKeyID(ctx, e.Hide(secret.Value(v1alpha1.KeyProvisionerKey)))
	if err != nil {
		return reconciler.Observation{}, reconciler.Wrap(err, "check the stored key")
	}
	if e.key, err = e.choose(keys, stored); err != nil {
		return reconciler.Observation{}, err
	}
	o := reconciler.Observation{Exists: e.key != nil, Details: secret.Details()}
	e.status.ID = ""
	if e.key == nil || e.Deleting() {
		return o, nil
	}
	e.status.ID = e.key.ID.String()
	o.Drifted = e.key.ID != stored || !e.named(*e.key) || !maps.Equal(e.key.Tags, e.spec.Tags)
	return o, e.Remember(ctx, externalName(*e.key), true)
}

// list returns the keys of the organization, and of the one in which our key was last seen.
func (e *external) list(ctx context.Context) ([]codersdk.ProvisionerKey, error) {
	last, _, _ := strings.Cut(meta.GetExternalName(e.Resource), "/")
	before, _ := uuid.Parse(last)
	var all []codersdk.ProvisionerKey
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

func (e *external) choose(keys []codersdk.ProvisionerKey, stored uuid.UUID) (*codersdk.ProvisionerKey, error) {
	ours := slices.IndexFunc(keys, func(k codersdk.ProvisionerKey) bool {
		return k.ID == stored || externalName(k) == meta.GetExternalName(e.Resource) || e.Claimed(claim(k.OrganizationID, k.Name))
	})
	named := slices.IndexFunc(keys, e.named)
	adopt := e.spec.AdoptExisting && !e.Deleting()
	switch {
	case named >= 0 && named != ours && !adopt && !e.Deleting():
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, "Coder has a provisioner key %q that this resource didn't make, which is left alone: choose another name, or set adoptExisting to replace it", e.spec.Name)
	case ours >= 0:
		return &keys[ours], nil
	case named >= 0 && adopt:
		return &keys[named], nil
	}
	return nil, nil
}

func (e *external) named(k codersdk.ProvisionerKey) bool {
	return k.OrganizationID == e.org && strings.EqualFold(k.Name, e.spec.Name)
}

func externalName(k codersdk.ProvisionerKey) string {
	return k.OrganizationID.String() + "/" + k.ID.String()
}

func claim(org uuid.UUID, name string) string { return org.String() + "/" + name }

func (e *external) Create(ctx context.Context) (managed.ConnectionDetails, error) {
	req := codersdk.CreateProvisionerKeyRequest{Name: e.spec.Name, Tags: map[string]string{}}
	maps.Copy(req.Tags, e.spec.Tags)
	var res codersdk.CreateProvisionerKeyResponse
	err := e.Claim(ctx, claim(e.org, e.spec.Name), func() (err error) {
		res, err = e.Coder.CreateProvisionerKey(ctx, e.org, req)
		return err
	})
	if err != nil {
		return nil, reconciler.Wrap(err, "create the provisioner key")
	}
	return managed.ConnectionDetails{v1alpha1.KeyProvisionerKey: []byte(e.Hide(res.Key))}, nil
}

// Update replaces the key, since Coder can neither edit one nor show it again.
func (e *external) Update(ctx context.Context) (managed.ConnectionDetails, error) {
	if err := e.Delete(ctx); err != nil {
		return nil, err
	}
	return e.Create(ctx)
}

func (e *external) Delete(ctx context.Context) error {
	err := e.Coder.DeleteProvisionerKey(ctx, e.key.OrganizationID, url.PathEscape(e.key.Name))
	return reconciler.Wrap(err, "delete the provisioner key")
}
