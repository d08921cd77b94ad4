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
	// demoted have left spec.bootstrap.adminUsers.
	demoted []composedAdmin
}

func withdraw(s spec, a access) withdrawal {
	// This follows what the user wrote. A copy has no route, but the pods that are held don't run on the copy yet.
	w := withdrawal{exposure: exposure.Withdraw(s.exposure(false), a.entrances)}
	if !s.Bootstrap.On() {
		return w // Turning bootstrap off changes nothing in Coder.
	}
	listed := map[string]bool{}
	for _, u := range s.Bootstrap.AdminUsers {
		listed[adminKey(u)] = true
	}
	for _, admin := range a.admins {
		if !listed[admin.key] {
			w.demoted = append(w.demoted, admin)
		}
	}
	return w
}

// apply returns objects that are otherwise held as they are, with the access taken away.
func (w withdrawal) apply(s spec, held []plan.Desired) []plan.Desired {
	applied := w.exposure.Apply(s.exposure(false), held)
	for _, admin := range w.demoted {
		isHeld := func(d plan.Desired) bool { return d.Key == admin.key && d.Object == nil }
		if !slices.ContainsFunc(applied, isHeld) {
			continue // The steps of bootstrap see to this one.
		}
		demotion := formerAdmin(s, admin.key, admin.user.Name, admin.user.Spec.ForProvider)
		demotion.Annotations = annotation.Database.With(admin.database)
		applied = append(applied, demotion)
	}
	return applied
}

// open says what stays as it is while the spec is refused.
func (w withdrawal) open() []string {
	open := slices.Clone(w.exposure.Open)
	for _, admin := range w.demoted {
		if len(admin.user.Status.AtProvider.Roles) > 0 {
			open = append(open, fmt.Sprintf(msgStillOwner, admin.user.Spec.ForProvider.Username))
		}
	}
	return open
}
