package controlplane

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// initializerFacts are what is known of one initializer.
type initializerFacts struct {
	managed.Facts

	// initialized is true if it has been Ready once.
	initialized bool
	// active is true if it is a template that has a version in Coder.
	active bool
	// user and template are the resource itself, if it is of that kind.
	user     *provider.User
	template *provider.Template
}

// operatorFacts are what the OperatorAccess has found in Coder.
type operatorFacts struct {
	status provider.OperatorAccessObservation
	// sawOwner is true if the operator has made an owner, or has met one.
	sawOwner bool
	// workspacesMatch is its condition of that name. It has no reason until the provider has compared.
	workspacesMatch xpv2.Condition
}

// entitled reports whether Coder is known to have a feature of a licence.
func (o operatorFacts) entitled(feature string) bool {
	return slices.Contains(o.status.Features, feature)
}

// firstUserFacts are those of the FirstUser, which asks Coder whether it has an owner.
type firstUserFacts struct {
	// composed is true if there is one for this database, and leftOver if there is one for another.
	composed, leftOver bool
	// exists is Coder's last answer, or nil. failure says why there is none, if the provider has tried.
	exists  *bool
	failure string
}

// observeInitializers returns those that were made for a database, by key, and what the operator's has found.
func observeInitializers(state *observed.State, id annotation.DatabaseID) (map[string]initializerFacts, operatorFacts) {
	all := map[string]initializerFacts{}
	var operator operatorFacts

	if access, facts := observeInitializer(state, id, providerkind.OperatorAccesses, keyOperator); access != nil {
		all[keyOperator] = facts
		ready := access.GetCondition(xpv2.TypeReady)
		madeOwner := facts.initialized || ready.Status == corev1.ConditionTrue
		operator.sawOwner = madeOwner || ready.Reason == provider.ReasonOwnerExists
		operator.status = access.Status.AtProvider
		operator.workspacesMatch = access.GetCondition(provider.ConditionWorkspacesMatch)
	}
	if license, facts := observeInitializer(state, id, providerkind.Licenses, keyLicense); license != nil {
		all[keyLicense] = facts
	}
	for _, key := range state.Keys.With(keyAdmin) {
		if user, facts := observeInitializer(state, id, providerkind.Users, key); user != nil {
			facts.user = user
			all[key] = facts
		}
	}
	for _, key := range state.Keys.With(keyTemplate) {
		if template, facts := observeInitializer(state, id, providerkind.Templates, key); template != nil {
			facts.template = template
			facts.active = template.Status.AtProvider.ActiveVersionID != ""
			all[key] = facts
		}
	}
	return all, operator
}

func observeFirstUser(state *observed.State, id annotation.DatabaseID) firstUserFacts {
	firstUser, facts := observeInitializer(state, id, providerkind.FirstUsers, keyFirstUser)
	if firstUser == nil {
		return firstUserFacts{leftOver: slices.Contains(state.Keys, keyFirstUser)}
	}
	return firstUserFacts{composed: true, exists: firstUser.Status.AtProvider.Exists, failure: facts.State.Message}
}

// observeInitializer returns the managed resource with a key. It is nil unless it was made for the database with that
// ID, and isn't being deleted.
func observeInitializer[T any, R providerkind.Resource[T]](
	state *observed.State, id annotation.DatabaseID, kind k8s.Kind[T], key string,
) (R, initializerFacts) {
	found, facts := managed.Observe[T, R](state, kind, key)
	if found == nil || found.GetDeletionTimestamp() != nil || annotation.Database.Read(found) != id {
		return nil, initializerFacts{}
	}
	return found, initializerFacts{Facts: facts, initialized: annotation.Initialized.Read(found)}
}
