package provisionerkey

import (
	"context"
	"path"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// list returns the keys of the spec's organization. If the spec has changed that, it adds those of the organization in
// which our key was last seen, so that the old key is found and deleted.
func (e *external) list(ctx context.Context, org uuid.UUID) ([]codersdk.ProvisionerKey, error) {
	var keys []codersdk.ProvisionerKey
	// During a deletion the organization may be gone.
	if org != uuid.Nil {
		var err error
		keys, err = e.Coder.ListProvisionerKeys(ctx, org)
		if err != nil {
			return nil, reconciler.Wrap(err, "list the provisioner keys")
		}
	}

	former, _ := uuid.Parse(path.Dir(e.ExternalName()))
	if former == uuid.Nil || former == org {
		return keys, nil
	}
	formerKeys, err := e.Coder.ListProvisionerKeys(ctx, former)
	if coder.IgnoreNotFound(err) != nil {
		return nil, reconciler.Wrap(err, "list the provisioner keys")
	}
	return append(keys, formerKeys...), nil
}

// find returns the resource's key, or nil. The key that the Secret holds, whose ID is storedID, is ours in any case.
func (e *external) find(keys []codersdk.ProvisionerKey, org, storedID uuid.UUID) (*codersdk.ProvisionerKey, error) {
	key, taken := reconciler.Find(e.Scope, keys, e.spec.AdoptExisting,
		func(key codersdk.ProvisionerKey) reconciler.Identity {
			identity := e.identify(key, org)
			identity.Proven = key.ID == storedID
			return identity
		})
	if taken && !e.spec.AdoptExisting {
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
	}
	return key, nil
}

func (e *external) identify(key codersdk.ProvisionerKey, org uuid.UUID) reconciler.Identity {
	id := externalName(key)
	// A user who imports a key may give Coder's bare ID.
	if e.ExternalName() == key.ID.String() {
		id = key.ID.String()
	}
	return reconciler.Identity{
		ID:        id,
		Name:      inOrganization(key.OrganizationID, key.Name),
		Wanted:    e.hasWantedName(key, org),
		CreatedAt: key.CreatedAt,
	}
}

func (e *external) hasWantedName(key codersdk.ProvisionerKey, org uuid.UUID) bool {
	return key.OrganizationID == org && strings.EqualFold(key.Name, e.spec.Name)
}

// externalName is ORGANIZATION-ID/KEY-ID, since Coder lists keys only by organization.
func externalName(key codersdk.ProvisionerKey) string {
	return inOrganization(key.OrganizationID, key.ID.String())
}

func inOrganization(org uuid.UUID, nameOrID string) string { return org.String() + "/" + nameOrID }
