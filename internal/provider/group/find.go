package group

import (
	"context"
	"net/url"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// find returns the resource's group, and records its ID. If there is none, it returns nil and empties the status.
func (e *external) find(ctx context.Context, org uuid.UUID) (*codersdk.Group, error) {
	candidates, err := e.candidates(ctx, org)
	if err != nil {
		return nil, reconciler.Wrap(err, "get the group")
	}
	identify := func(group codersdk.Group) reconciler.Identity {
		return reconciler.Identity{
			ID:     group.ID.String(),
			Name:   qualifiedName(group.OrganizationID, group.Name),
			Wanted: e.hasWantedName(group, org),
		}
	}

	var group *codersdk.Group
	var taken bool
	if e.OnlyObserves() {
		group = reconciler.FindToObserve(e.Scope, candidates, identify)
	} else {
		group, taken = reconciler.Find(e.Scope, candidates, e.spec.AdoptExisting, identify)
	}
	if group == nil {
		*e.status = v1alpha1.GroupObservation{}
		if taken {
			return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
		}
		return nil, nil
	}
	if taken {
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRenameTaken, e.spec.Name)
	}
	return group, licensed.Claim(ctx, e.Scope, v1alpha1.KindGroup, group.ID)
}

// candidates returns the group with the recorded ID and the one with the spec's name, as far as they exist. It asks for
// each, since Coder's list of groups has every group's members.
func (e *external) candidates(ctx context.Context, org uuid.UUID) ([]codersdk.Group, error) {
	var candidates []codersdk.Group
	if id := licensed.RecordedID(e.Resource); id != uuid.Nil {
		recorded, err := coder.Found(e.Coder.Group(ctx, id, codersdk.GroupRequest{}))
		if err != nil {
			return nil, err
		}
		if recorded != nil {
			candidates = append(candidates, *recorded)
		}
	}

	hasNamed := len(candidates) > 0 && e.hasWantedName(candidates[0], org)
	organizationIsGone := org == uuid.Nil
	if hasNamed || organizationIsGone {
		return candidates, nil
	}
	named, err := coder.Found(e.Coder.GroupByOrgAndName(ctx, org, url.PathEscape(e.spec.Name)))
	if named != nil {
		candidates = append(candidates, *named)
	}
	return candidates, err
}

func (e *external) hasWantedName(group codersdk.Group, org uuid.UUID) bool {
	return group.OrganizationID == org && group.Name == e.spec.Name
}

// qualifiedName is the name that CreateNamed stores. A group's own is unique only in its organization.
func qualifiedName(org uuid.UUID, name string) string { return org.String() + "/" + name }
