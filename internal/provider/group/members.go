package group

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// memberChanges are the IDs of the users to add to a group, and to remove from it.
type memberChanges struct{ add, remove []string }

func (c memberChanges) none() bool { return len(c.add) == 0 && len(c.remove) == 0 }

// planMembers returns what would give a group the spec's members. Where the list can't be applied, it returns no
// changes, and says why in Waiting.
func (e *external) planMembers(ctx context.Context, group *codersdk.Group) (memberChanges, error) {
	if e.spec.Members == nil {
		return memberChanges{}, nil
	}
	if group.IsEveryone() {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgEveryone)
		return memberChanges{}, nil
	}
	sync, err := e.Coder.GroupIDPSyncSettings(ctx, group.OrganizationID.String())
	if err != nil {
		return memberChanges{}, reconciler.Wrap(err, "read group sync")
	}
	list := licensed.List{
		Field:        "members",
		Members:      *e.spec.Members,
		Present:      group.Members,
		Organization: group.OrganizationID,
	}
	wanted, err := list.Resolve(ctx, e.Scope)
	if err != nil {
		return memberChanges{}, err
	}
	if why := whySynced(group, sync, wanted); why != "" {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonManagedBySync, msgSynced, why)
		return memberChanges{}, nil
	}
	return diffMembers(group.Members, wanted), nil
}

func diffMembers(have []codersdk.ReducedUser, wanted licensed.Resolved) memberChanges {
	var changes memberChanges
	isMember := map[uuid.UUID]bool{}
	for _, user := range have {
		isMember[user.ID] = true
		stays := wanted.Has(user.ID) || wanted.MayMean(user.Username) || licensed.IsTester(user.Username, user.Email)
		if !stays {
			changes.remove = append(changes.remove, user.ID.String())
		}
	}
	for _, user := range wanted.Users {
		if user != nil && !isMember[user.ID] {
			changes.add = append(changes.add, user.ID.String())
		}
	}
	return changes
}

// whySynced says why group sync writes a group's members, or returns "" if it doesn't.
func whySynced(group *codersdk.Group, sync codersdk.GroupSyncSettings, wanted licensed.Resolved) string {
	if group.Source == codersdk.GroupSourceOIDC {
		return whyMade
	}
	if sync.Field == "" {
		return ""
	}
	for _, groups := range sync.Mapping {
		if slices.Contains(groups, group.ID) {
			return whyMapped
		}
	}
	for _, name := range sync.LegacyNameMapping {
		if name == group.Name {
			return whyMapped
		}
	}
	// Even without a mapping, the sync adds an OIDC user to the groups that the claim names, and removes them from
	// every other.
	for _, user := range group.Members {
		if user.LoginType == codersdk.LoginTypeOIDC {
			return whyOIDC
		}
	}
	for _, user := range wanted.Users {
		if user != nil && user.LoginType == codersdk.LoginTypeOIDC {
			return whyOIDC
		}
	}
	return ""
}
