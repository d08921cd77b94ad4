package group

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func (e *external) planMembers(ctx context.Context) error {
	if e.spec.Members == nil {
		return nil
	}
	if e.group.IsEveryone() {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgEveryone)
		return nil
	}
	sync, err := e.Coder.GroupIDPSyncSettings(ctx, e.org.String())
	if err != nil {
		return reconciler.Wrap(err, "read group sync")
	}
	list := licensed.List{Field: "members", Members: *e.spec.Members, Present: e.group.Members, Within: e.org}
	wanted, err := list.Resolve(ctx, e.Scope)
	if err != nil {
		return err
	}
	if why := e.writtenBy(sync, wanted); why != "" {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonManagedBySync, msgSynced, why)
		return nil
	}
	for _, u := range e.group.Members {
		stays := licensed.Has(wanted, u.ID) || list.Spares(u.Username) || licensed.IsTester(u.Username, u.Email)
		if !stays {
			e.remove = append(e.remove, u.ID.String())
		}
	}
	for _, u := range wanted {
		if u != nil && !slices.ContainsFunc(e.group.Members, func(m codersdk.ReducedUser) bool { return m.ID == u.ID }) {
			e.add = append(e.add, u.ID.String())
		}
	}
	return nil
}

// writtenBy says why the members are the sync's, or returns "". Even without a mapping, the sync adds an OIDC user to
// a group that the claim names, and removes them from every other.
func (e *external) writtenBy(sync codersdk.GroupSyncSettings, wanted []*codersdk.ReducedUser) string {
	if e.group.Source == codersdk.GroupSourceOIDC {
		return whyMade
	}
	if sync.Field == "" {
		return ""
	}
	for _, groups := range sync.Mapping {
		if slices.Contains(groups, e.group.ID) {
			return whyMapped
		}
	}
	for _, name := range sync.LegacyNameMapping {
		if name == e.group.Name {
			return whyMapped
		}
	}
	oidc := func(u codersdk.ReducedUser) bool { return u.LoginType == codersdk.LoginTypeOIDC }
	if slices.ContainsFunc(e.group.Members, oidc) ||
		slices.ContainsFunc(wanted, func(u *codersdk.ReducedUser) bool { return u != nil && oidc(*u) }) {
		return whyOIDC
	}
	return ""
}
