package controlplane

import (
	"slices"
	"strings"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/managed"
	"github.com/coderplane/coderplane/internal/plan"
)

// A step is one initializer, or the removal of an administrator.
type step struct {
	name string
	// desired is what its builder makes of the spec. It has no object until the step's turn has come.
	desired plan.Desired
	state   managed.State
	// initialized is true once it has been Ready, and done once nothing waits for it.
	initialized, done bool
	// removal is true while someone who has left the list may still be an owner.
	removal bool
}

// decideSteps returns operator access, and then all that needs it.
func decideSteps(s spec, f *facts) []step {
	if !s.Bootstrap.On() {
		return nil
	}
	// Credentials go with a composed database. Those of an external one have no owner, and stay.
	var owner *provider.SecretOwner
	if c := f.database.Cluster; c != nil && c.UID != "" {
		owner = &provider.SecretOwner{APIVersion: c.APIVersion, Kind: c.Kind, Name: c.Name, UID: c.UID}
	}
	// It waits until this database's server answers, so that it neither fails first nor asks an older server.
	steps := []step{decideStep(f, "operator-access", operatorAccess(s, owner), f.database.InUse() && f.workload.Serving)}
	add := func(name string, d plan.Desired) { steps = append(steps, decideStep(f, name, d, steps[0].done)) }

	if s.LicenseSecretRef != nil {
		add("license", license(s))
	}
	unlisted := f.workload.Keys.With(keyAdmin)
	for _, u := range s.Bootstrap.AdminUsers {
		d := admin(s, u, owner)
		add("admin/"+strings.ToLower(u.Username), d)
		unlisted = slices.DeleteFunc(unlisted, func(key string) bool { return key == d.Key })
	}
	for _, key := range unlisted {
		steps = append(steps, demote(s, f, key)...)
	}
	if !f.database.Copy() { // It has the original's templates, and no provisioner to import others.
		for _, t := range s.Templates {
			add("template/"+templateID(t), template(s, t))
		}
	}
	return steps
}

// decideStep desires a managed resource if it exists or its turn has come. One of another database goes first.
func decideStep(f *facts, name string, d plan.Desired, turn bool) step {
	// The provider must not reach someone else's Service, or with someone else's config.
	turn = turn && !f.configTaken && !f.exposure.ServiceTaken && !slices.Contains(f.workload.Keys, d.Key)
	i, exists := f.initializers[d.Key]
	if !exists && !turn {
		return step{name: name}
	}
	state := i.StateOf(d)
	initialized := state.Ready || i.initialized
	// A template that runs in Coder is done, even if this content of it fails.
	return step{name: name, desired: d, state: state, initialized: initialized, done: initialized || i.active}
}

// demote keeps a User, with no role, until Coder has taken the role away. The account stays.
func demote(s spec, f *facts, key string) []step {
	i := f.initializers[key]
	if i.user == nil {
		return nil
	}
	d := formerAdmin(s, key, i.user.Name, i.user.Spec.ForProvider)
	state, account := i.StateOf(d), i.user.Status.AtProvider
	// An account whose name or email has changed never becomes Ready, but does lose its roles.
	mismatched := state.Reason == provider.ReasonNameTaken || state.Reason == provider.ReasonInvalid
	powerless := account.ID == "" || len(account.Roles) == 0
	if state.Ready || state.Reason == provider.ReasonNotFound || mismatched && powerless {
		return nil
	}
	name := "the removal of admin/" + strings.TrimPrefix(key, keyAdmin)
	return []step{{name: name, desired: d, state: state, done: true, removal: true}}
}

// pending returns the names of the steps that have never completed.
func pending(steps []step) []string {
	all := []string{}
	for _, s := range steps {
		if !s.done {
			all = append(all, s.name)
		}
	}
	return all
}
