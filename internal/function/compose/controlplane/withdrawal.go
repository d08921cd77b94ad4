package controlplane

import (
	"fmt"
	"slices"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// access is how people get into the Coder that runs, and whom we have made its owners.
type access struct {
	entrances exposure.Entrances
	admins    []composedAdmin
}

// A composedAdmin is the User of an administrator, and the database that it was made for.
type composedAdmin struct {
	key      string
	user     *provider.User
	database annotation.DatabaseID
}

// A withdrawal is the access that the spec takes away. It is applied even while the rest of an edit is held.
type withdrawal struct {
	exposure exposure.Withdrawal
	// demoted are the administrators who have left spec.bootstrap.adminUsers.
	demoted []composedAdmin
}

// withdraw compares the access that people have with what the spec gives them.
func withdraw(spec Spec, current access) withdrawal {
	// This follows what the user wrote. A copy has no route, but the pods that are held don't run on the copy yet.
	withdrawn := withdrawal{exposure: exposure.Withdraw(spec.writtenExposure(), current.entrances)}
	// Turning bootstrap off changes nothing in Coder.
	if !spec.Bootstrap.On() {
		return withdrawn
	}
	for _, admin := range current.admins {
		if !listsAdmin(spec, admin.key) {
			withdrawn.demoted = append(withdrawn.demoted, admin)
		}
	}
	return withdrawn
}

// apply returns objects that are otherwise held as they are, with the access taken away.
func (w withdrawal) apply(spec Spec, held []plan.Desired) []plan.Desired {
	applied := w.exposure.Apply(spec.writtenExposure(), held)
	for _, admin := range w.demoted {
		// A User that isn't held is left to decideRemovals.
		isHeld := func(desired plan.Desired) bool { return desired.Key == admin.key && desired.Object == nil }
		if !slices.ContainsFunc(applied, isHeld) {
			continue
		}
		demotion := buildFormerAdmin(spec, admin.key, admin.user)
		demotion.Annotations = annotation.Database.With(admin.database)
		applied = append(applied, demotion)
	}
	return applied
}

// stillOpen says what access remains for as long as the withdrawal isn't applied, as when the spec is refused.
func (w withdrawal) stillOpen() []string {
	open := slices.Clone(w.exposure.Open)
	for _, admin := range w.demoted {
		if len(admin.user.Status.AtProvider.Roles) > 0 {
			open = append(open, fmt.Sprintf(msgStillOwner, admin.user.Spec.ForProvider.Username))
		}
	}
	return open
}
