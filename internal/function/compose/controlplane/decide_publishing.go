package controlplane

import (
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// An ownership is what is known of whether the database has an owner.
type ownership int

const (
	ownerUnknown ownership = iota
	ownerMissing
	ownerExists
)

// ownership trusts the operator first, since it knows of an owner before a FirstUser has asked again.
func (f *facts) ownership() ownership {
	switch answer := f.firstUser.exists; {
	case f.hasOwner:
		return ownerExists
	case answer == nil:
		return ownerUnknown
	case *answer:
		return ownerExists
	default:
		return ownerMissing
	}
}

// published reports whether people reach this database from outside the cluster already.
func (f *facts) published() bool {
	openedByUs := f.exposure.Published && f.exposure.OpenFor != "" && f.exposure.OpenFor == f.database.ID
	// The route of a server that is being adopted isn't ours yet, so it can't be seen.
	beingAdopted := f.database.InUse() && f.workload.Adopted && f.workload.Foreign
	return openedByUs || beingAdopted
}

// needsOwner reports whether the spec publishes Coder, and only with an owner.
func needsOwner(s spec, f *facts) bool {
	return s.exposure(f.database.Copy()).Outward() && !ptr.Deref(s.PublishWithoutOwner, false)
}

// closedUntilOwned returns why Coder may not be reached from outside, if so: until an owner exists in this database,
// the first visitor of /setup would become one. What is published is closed only once Coder says that it has none.
func closedUntilOwned(s spec, f *facts) *plan.Cause {
	owner := f.ownership()
	staysOpen := owner == ownerUnknown && f.published()
	if !needsOwner(s, f) || owner == ownerExists || staysOpen {
		return nil
	}

	const reason = v1alpha1.ReasonWaitingForOwner
	switch failure := f.firstUser.failure; {
	case s.Bootstrap.On():
		return plan.Because(reason, msgBootstrapMakesOwner)
	case owner == ownerUnknown && failure != "":
		return plan.Because(reason, msgOwnerUnknown, failure)
	default:
		return plan.Because(reason, msgNoOwner, s.in.Composite.Namespace, s.workload.Name)
	}
}

// openFor returns the database that the Service is to remember as published.
func openFor(s spec, f *facts) annotation.DatabaseID {
	outward := s.exposure(f.database.Copy()).Outward()
	if !outward || closedUntilOwned(s, f) != nil {
		return ""
	}
	return f.database.ID
}

// asksForOwner reports whether a FirstUser is to ask Coder about its owner. It goes on asking once there is one, so
// that a database which is emptied under a running server closes the way in again.
func asksForOwner(s spec, f *facts, ownService bool) bool {
	if !needsOwner(s, f) || !ownService {
		return false
	}
	if f.firstUser.composed {
		return true
	}
	if f.hasOwner {
		return false
	}
	// One that asked about another database goes first, and the next waits until this database's server answers.
	if f.firstUser.leftOver || !f.database.InUse() || !f.workload.Serving {
		return false
	}
	// The operator is about to tell, unless it can't sign in. What is published can't wait to find out.
	operatorFails := f.initializers[keyOperator].State.Concluded
	return !s.Bootstrap.On() || operatorFails || f.published()
}
