package controlplane

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/plan"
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
	// password is true if it makes an account that Coder refuses while password sign-in is off.
	password bool
}

// decideSteps returns operator access, and then all that needs it.
func decideSteps(s spec, f *facts, ownService bool) []step {
	if !s.Bootstrap.On() {
		return nil
	}
	// Credentials go with a composed database, unless its backups outlive it. Then they have no owner, and stay.
	var owner *provider.SecretOwner
	if c := f.database.Cluster; c != nil && c.UID != "" && s.database.Backup == nil {
		owner = &provider.SecretOwner{APIVersion: c.APIVersion, Kind: c.Kind, Name: c.Name, UID: c.UID}
	}
	var steps []step
	// The provider must not reach someone else's Service, or with someone else's config. It waits until this
	// database's server answers, so that it neither fails first nor asks an older server.
	turn := f.database.InUse() && f.workload.Serving
	add := func(name string, d plan.Desired, password bool) {
		next := decideStep(f, name, d, turn && ownService && !f.configTaken)
		next.password = password
		steps = append(steps, next)
		turn = steps[0].done
	}

	add("operator-access", operatorAccess(s, owner), true)
	if s.LicenseSecretRef != nil {
		add("license", license(s), false)
	}
	unlisted := f.workload.Keys.With(keyAdmin)
	for _, u := range s.Bootstrap.AdminUsers {
		d := admin(s, u, owner)
		add("admin/"+strings.ToLower(u.Username), d, cmp.Or(u.LoginType, v1alpha1.LoginPassword) == v1alpha1.LoginPassword)
		unlisted = slices.DeleteFunc(unlisted, func(key string) bool { return key == d.Key })
	}
	for _, key := range unlisted {
		steps = append(steps, demote(s, f, key)...)
	}
	if !f.database.Copy() { // It has the original's templates, and no provisioner to import others.
		for _, t := range s.Templates {
			add("template/"+templateID(t), template(s, t), false)
		}
	}
	return steps
}

// decideStep desires a managed resource if it exists or its turn has come. One of another database goes first.
func decideStep(f *facts, name string, d plan.Desired, turn bool) step {
	turn = turn && !slices.Contains(f.workload.Keys, d.Key)
	i, exists := f.initializers[d.Key]
	if !exists && !turn {
		return step{name: name}
	}
	state := i.StateOf(d)
	// A release may spell the same wish differently. That is no edit, so Ready holds until the provider says otherwise.
	if i.StillReady {
		state = managed.State{Ready: true, Concluded: true}
	}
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
