package organization

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Delete lets Coder judge whether the organization is empty, since its database counts what lists hide. Members count
// as content there, so those that the spec manages are removed, but only once nothing else is left.
func (e *external) Delete(ctx context.Context, _ *v1alpha1.Organization) (managed.ExternalDelete, error) {
	err := e.Coder.DeleteOrganization(ctx, e.org.ID.String())
	if onlyMembers(coder.OrganizationContents(err)) {
		if err := e.removeAllMembers(ctx); err != nil {
			return managed.ExternalDelete{}, err
		}
		err = e.Coder.DeleteOrganization(ctx, e.org.ID.String())
	}
	if contents := coder.OrganizationContents(err); contents != "" {
		return managed.ExternalDelete{}, reconciler.Problemf(v1alpha1.ReasonInUse, msgInUse, contents)
	}
	return managed.ExternalDelete{}, reconciler.Wrap(err, "delete the organization")
}

// onlyMembers tells contents such as "2 members" from "1 template, 2 members".
func onlyMembers(contents string) bool {
	return strings.Contains(contents, "member") && !strings.Contains(contents, ",")
}

// removeAllMembers empties the organization of all but the provider's user. It removes no one if anyone has to stay.
func (e *external) removeAllMembers(ctx context.Context) error {
	managesMembers := false
	if e.spec.Members != nil {
		synced, err := e.membersAreSynced(ctx)
		if err != nil {
			return err
		}
		managesMembers = !synced
	}
	me, err := e.Coder.User(ctx, codersdk.Me)
	if err != nil {
		return reconciler.Wrap(err, "get the provider's user")
	}

	var leaving []uuid.UUID
	var staying []string
	for _, m := range e.members {
		if m.UserID == me.ID {
			continue
		}
		if managesMembers && !licensed.IsTester(m.Username, m.Email) {
			leaving = append(leaving, m.UserID)
		} else {
			staying = append(staying, m.Username)
		}
	}
	if len(staying) > 0 {
		return reconciler.Problemf(v1alpha1.ReasonInUse, msgInUse, "members ("+licensed.ForMessage(staying)+")")
	}
	return e.changeMembers(ctx, memberChanges{remove: leaving})
}
