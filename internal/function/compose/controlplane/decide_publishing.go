package controlplane

import (
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// A publishingStep says whether Coder may be reached from outside the cluster. Until an owner exists in its database,
// the first visitor of /setup would become one.
type publishingStep int

const (
	// publishingUnguarded means that no owner is needed: the spec publishes nothing, or does so whatever the risk.
	publishingUnguarded publishingStep = iota
	// publishingAwaitingAnswer means that Coder is closed, since it has yet to say whether it has an owner.
	publishingAwaitingAnswer
	// publishingAwaitingOwner means that Coder is closed, since it has said that it has none.
	publishingAwaitingOwner
	// publishingUnchecked means that Coder has yet to say, but stays open because people use it already.
	publishingUnchecked
	// publishingOwned means that Coder is open, since it has an owner.
	publishingOwned
)

// publishingStepOf returns the step that the facts show.
func publishingStepOf(spec Spec, facts *Facts) publishingStep {
	outward := spec.exposure(facts.database.Copy()).Outward()
	if !outward || ptr.Deref(spec.PublishWithoutOwner, false) {
		return publishingUnguarded
	}
	// Until Coder has gone back, its answers are about the data that it leaves.
	answersCount := !facts.database.GoingBack()
	// The operator counts first, since it knows of an owner before a FirstUser has asked again.
	if answersCount && facts.operator.sawOwner {
		return publishingOwned
	}
	if hasOwner := facts.firstUser.exists; answersCount && hasOwner != nil {
		if *hasOwner {
			return publishingOwned
		}
		return publishingAwaitingOwner
	}
	if alreadyPublished(facts) {
		return publishingUnchecked
	}
	return publishingAwaitingAnswer
}

// alreadyPublished reports whether people reach this very database from outside the cluster, or the one that it
// has its owner from.
func alreadyPublished(facts *Facts) bool {
	openFor := facts.exposure.OpenFor
	hasSameOwner := openFor == facts.database.ID || facts.database.HasOwnerOf(openFor)
	openedByUs := facts.exposure.Published && openFor != "" && hasSameOwner
	// The route of a server that is being adopted isn't ours yet, so it can't be seen.
	beingAdopted := facts.database.InUse() && facts.workload.Adopted && facts.workload.Foreign
	return openedByUs || beingAdopted
}

// gate tells the exposure part whether Coder may be reached from outside, and on which database.
func gate(spec Spec, facts *Facts) *exposure.Gate {
	return &exposure.Gate{Closed: closedUntilOwned(spec, facts), Database: facts.database.ID}
}

// closedUntilOwned returns why Coder may not be reached from outside, or nil if it may.
func closedUntilOwned(spec Spec, facts *Facts) *plan.Cause {
	step := publishingStepOf(spec, facts)
	if step != publishingAwaitingAnswer && step != publishingAwaitingOwner {
		return nil
	}
	const reason = v1alpha1.ReasonWaitingForOwner
	if spec.Bootstrap.On() {
		return plan.Because(reason, msgBootstrapMakesOwner)
	}
	if step == publishingAwaitingAnswer && facts.firstUser.failure != "" {
		return plan.Because(reason, msgOwnerUnknown, facts.firstUser.failure)
	}
	return plan.Because(reason, msgNoOwner, spec.in.Composite.Namespace, spec.workload.Name)
}

// asksForOwner reports whether a FirstUser is to ask Coder about its owner.
func asksForOwner(spec Spec, facts *Facts, serviceTaken bool) bool {
	step := publishingStepOf(spec, facts)
	if step == publishingUnguarded || serviceTaken {
		return false
	}
	// It goes on asking once there is an owner, so that a database which is emptied under a running server is closed.
	if facts.firstUser.composed {
		return true
	}
	if step == publishingOwned {
		return false
	}
	// One that asked about another database goes first, and the next waits until this database's server answers.
	if facts.firstUser.leftOver || !facts.database.InUse() || !facts.workload.Serving {
		return false
	}
	// With bootstrap the operator is about to tell, unless it can't sign in. What is open can't wait to find out.
	operatorFails := facts.initializers[keyOperator].State.Concluded
	return !spec.Bootstrap.On() || operatorFails || step == publishingUnchecked
}
