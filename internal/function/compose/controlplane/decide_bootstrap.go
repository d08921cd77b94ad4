package controlplane

import (
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// A bootstrapStep says which initializers may be made. One that exists already stays, whatever the step.
type bootstrapStep int

const (
	// bootstrapBlocked means that the name of the Service or of the ProviderConfig is someone else's. The provider must
	// not reach someone else's Coder, so nothing is made.
	bootstrapBlocked bootstrapStep = iota
	// bootstrapAwaitingCoder means that this database's server has yet to answer. Nothing is made, so that the provider
	// neither fails first, nor asks a server on an earlier database.
	bootstrapAwaitingCoder
	// bootstrapGettingAccess means that the OperatorAccess is made, and the rest wait for its token.
	bootstrapGettingAccess
	// bootstrapHasAccess means that the licence, the administrators and the templates are made too, all at once.
	bootstrapHasAccess
)

// bootstrapStepOf returns the step that the facts show. operator is the OperatorAccess as the spec asks for it.
func bootstrapStepOf(facts *Facts, operator plan.Desired, serviceTaken bool) bootstrapStep {
	switch {
	case serviceTaken || facts.configTaken:
		return bootstrapBlocked
	case decideInitializer(facts, nameOperator, operator, false).done:
		return bootstrapHasAccess
	case facts.database.InUse() && facts.workload.Serving:
		return bootstrapGettingAccess
	default:
		return bootstrapAwaitingCoder
	}
}

// nameOperator is what the status and the conditions call the OperatorAccess.
const nameOperator = "operator-access"

// An initializer is a managed resource that sets something up inside Coder, and how far it has come.
type initializer struct {
	// name is what the status and the conditions call it, such as admin/alice.
	name string
	// desired is what its builder makes of the spec. It is zero until its turn has come.
	desired plan.Desired
	// state is what the provider says of that very object.
	state managed.State
	// initialized is true once it has been Ready, and done once nothing waits for it.
	initialized, done bool
	// isRemoval is true if it takes the role away from someone who has left the list of administrators.
	isRemoval bool
	// needsPassword is true if it makes an account that Coder refuses while password sign-in is off.
	needsPassword bool
}

// decideInitializers returns the operator's access, and then all that needs it. Without bootstrap there are none.
func decideInitializers(spec Spec, facts *Facts, serviceTaken bool) []initializer {
	if !spec.Bootstrap.On() {
		return nil
	}
	owner := credentialsOwner(spec, facts)
	operatorAccess := buildOperatorAccess(spec, owner)
	step := bootstrapStepOf(facts, operatorAccess, serviceTaken)
	hasAccess := step == bootstrapHasAccess

	operator := decideInitializer(facts, nameOperator, operatorAccess, step == bootstrapGettingAccess)
	operator.needsPassword = true
	all := []initializer{operator}

	if spec.LicenseSecretRef != nil {
		all = append(all, decideInitializer(facts, "license", buildLicense(spec), hasAccess))
	}
	for _, user := range spec.Bootstrap.AdminUsers {
		admin := decideInitializer(facts, "admin/"+strings.ToLower(user.Username), buildAdmin(spec, user, owner), hasAccess)
		admin.needsPassword = loginType(user) == v1alpha1.LoginPassword
		all = append(all, admin)
	}
	all = append(all, decideRemovals(spec, facts)...)

	// A copy has the templates of its original, and no provisioner to import others.
	if facts.database.Copy() {
		return all
	}
	for _, template := range spec.Templates {
		each := decideInitializer(facts, templateName(template), buildTemplate(spec, template), hasAccess)
		// One that is added later is an edit like any other. If it is refused, people still have the Coder that they had.
		each.done = each.done || (hasAccess && facts.database.Record.Bootstrapped)
		all = append(all, each)
	}
	return all
}

// templateName returns what the status and the conditions call a template.
func templateName(template provider.TemplateParameters) string {
	return "template/" + templateID(template)
}

// credentialsOwner returns the owner of the Secrets with the operator's and the administrators' credentials, or nil.
// They go with a composed database, unless its backups outlive it. Then they have no owner, and stay.
func credentialsOwner(spec Spec, facts *Facts) *provider.SecretOwner {
	cluster := facts.database.Cluster
	hasBackups := spec.database.Backup != nil || facts.database.Revert != nil
	if cluster == nil || cluster.UID == "" || hasBackups {
		return nil
	}
	return &provider.SecretOwner{APIVersion: cluster.APIVersion, Kind: cluster.Kind, Name: cluster.Name, UID: cluster.UID}
}

// decideInitializer desires a managed resource if it exists, or if it may be made now.
func decideInitializer(facts *Facts, name string, desired plan.Desired, mayMake bool) initializer {
	current, exists := facts.initializers[desired.Key]
	// One that was made for another database must go first, which it does by being left out.
	leftOver := !exists && slices.Contains(facts.workload.Keys, desired.Key)
	mustWait := !exists && !mayMake
	if leftOver || mustWait {
		return initializer{name: name}
	}

	state := current.StateOf(desired)
	// A release may spell the same wish differently. That is no edit, so Ready holds until the provider says otherwise.
	if current.StillReady {
		state = managed.State{Ready: true, Concluded: true}
	}
	initialized := state.Ready || current.initialized
	return initializer{
		name:        name,
		desired:     desired,
		state:       state,
		initialized: initialized,
		// A template that runs in Coder is done, even if this content of it fails.
		done: initialized || current.active,
	}
}

// decideRemovals keeps the User of everyone who has left the list of administrators, with no role, until Coder has
// taken the role away. The account stays.
func decideRemovals(spec Spec, facts *Facts) []initializer {
	var removals []initializer
	for _, key := range facts.workload.Keys.With(keyAdmin) {
		current := facts.initializers[key]
		if current.user == nil || listsAdmin(spec, key) {
			continue
		}
		desired := buildFormerAdmin(spec, key, current.user)
		state := current.StateOf(desired)
		if isDemoted(state, current.user) {
			continue
		}
		name := "the removal of admin/" + strings.TrimPrefix(key, keyAdmin)
		removals = append(removals, initializer{name: name, desired: desired, state: state, done: true, isRemoval: true})
	}
	return removals
}

// listsAdmin reports whether the spec, which must have bootstrap, lists the administrator whose User has a key.
func listsAdmin(spec Spec, key string) bool {
	hasKey := func(admin v1alpha1.AdminUser) bool { return adminKey(admin) == key }
	return slices.ContainsFunc(spec.Bootstrap.AdminUsers, hasKey)
}

// isDemoted reports whether a User that asks for no role has none left in Coder.
func isDemoted(state managed.State, user *provider.User) bool {
	if state.Ready || state.Reason == provider.ReasonNotFound {
		return true
	}
	// An account whose name or email has changed never becomes Ready, but does lose its roles.
	mismatched := state.Reason == provider.ReasonNameTaken || state.Reason == provider.ReasonInvalid
	account := user.Status.AtProvider
	hasNoRole := account.ID == "" || len(account.Roles) == 0
	return mismatched && hasNoRole
}

// pending names the initializers that have never completed. It is never nil, since the status shows an empty list.
func pending(initializers []initializer) []string {
	incomplete := []string{}
	for _, each := range initializers {
		if !each.done {
			incomplete = append(incomplete, each.name)
		}
	}
	return incomplete
}

// initializersThatNeedPasswords names those for which password sign-in stays on, though the spec turns it off.
func initializersThatNeedPasswords(spec Spec, facts *Facts, record database.Record, all []initializer) []string {
	if !spec.Bootstrap.On() || !facts.workload.Env.IsTrue(env.DisablePasswordAuth) {
		return nil
	}
	// After bootstrap, or where Coder runs without passwords already, only the user's annotation brings them back.
	if record.Bootstrapped || facts.passwordsOff {
		return nil
	}
	var waiting []string
	for _, each := range all {
		// What is done on the present data must be done again on a backup, which may be older than the operator's token.
		isDue := !each.done || facts.database.GoingBack()
		if each.needsPassword && isDue {
			waiting = append(waiting, each.name)
		}
	}
	return waiting
}
