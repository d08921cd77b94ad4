package controlplane

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Decision says what a control plane is to be. Nothing changes it once decide has returned.
//
// If it is frozen, it has only the workload, the database and the withdrawal.
type Decision struct {
	rolloutDecision

	database *database.Decision
	exposure *exposure.Decision
	rbac     rbac.Decision

	// initializers are what bootstrap sets up inside Coder, with the operator's access first.
	initializers []initializer
	// needPasswords names the initializers for which password sign-in stays on against the spec.
	needPasswords []string
	// asksForOwner is true while a FirstUser is to ask Coder whether it has an owner.
	asksForOwner bool
	// withdrawal is the access that is taken away even from objects that are held as they are.
	withdrawal withdrawal

	// databaseID and isCopy are those of the database's facts, which the builders don't see.
	databaseID annotation.DatabaseID
	isCopy     bool
}

// frozen reports whether every object stays as it is, because what should exist can't be told.
func (d *Decision) frozen() bool { return d.workload.Frozen() }

// decide settles each part after those that it depends on, and the Deployment last. An error refuses the spec.
func decide(spec Spec, facts *Facts) (*Decision, error) {
	isCopy := facts.database.Copy()
	exposed, exposureRefusal := exposure.Decide(spec.exposure(isCopy), facts.exposure, gate(spec, facts))
	initializers := decideInitializers(spec, facts, exposed.ServiceTaken)
	data, err := decideDatabase(spec, facts, initializers)
	if err != nil {
		return nil, err
	}

	constraints := slices.Concat(freezeWithoutSettings(facts), data.Constraints, exposed.Constraints)
	for _, rule := range rules {
		constraints = append(constraints, rule(spec, facts)...)
	}
	// Nothing of a frozen control plane is applied, so nothing more is refused.
	if rollout.Frozen(constraints) != nil {
		return decideFrozen(spec, facts, data, constraints), nil
	}
	if err := cmp.Or(exposureRefusal, refuse(spec, facts, data, exposed)); err != nil {
		return nil, err
	}

	needPasswords := initializersThatNeedPasswords(spec, facts, data.Record, initializers)
	pod := podAdditions(spec, facts, data, exposed, len(needPasswords) > 0)
	pods := decideRollout(spec, facts, exposed, pod, constraints)
	if pods.workload.Refusal != nil {
		return nil, pods.workload.Refusal
	}
	keepsEarlierRights := !isCopy && earlierAccountInUse(spec, facts)
	return &Decision{
		rolloutDecision: pods,
		database:        data,
		exposure:        exposed,
		rbac:            rbac.DecideForRollout(spec.rbac(isCopy), facts.rbac, keepsEarlierRights),
		initializers:    initializers,
		needPasswords:   needPasswords,
		asksForOwner:    asksForOwner(spec, facts, exposed.ServiceTaken),
		withdrawal:      withdraw(spec, facts.access),
		databaseID:      facts.database.ServedID(),
		isCopy:          isCopy,
	}, nil
}

// freezeWithoutSettings leaves a server that has started as it is, while a source that may set anything can't be read.
func freezeWithoutSettings(facts *Facts) []rollout.Constraint {
	return workload.FreezeOnceStarted(facts.workload, workload.MissingSettings(facts.workload))
}

func decideDatabase(spec Spec, facts *Facts, initializers []initializer) (*database.Decision, error) {
	// Without its settings, not even the database can be told.
	if len(freezeWithoutSettings(facts)) > 0 {
		return database.Keep(facts.database), nil
	}
	// Without bootstrap nobody tells of the first user, who may come as soon as Coder serves.
	mayBeSetUpByHand := !spec.Bootstrap.On() && facts.workload.Serving
	setup := database.Setup{
		MayHaveUsers: facts.operator.sawOwner || mayBeSetUpByHand,
		HasOwner:     facts.operator.sawOwner || ptr.Deref(facts.firstUser.exists, false),
		Bootstrapped: spec.Bootstrap.On() && len(pending(initializers)) == 0,
	}
	return database.Decide(spec.database, facts.database, facts.policy, setup)
}

// decideFrozen keeps every object, except for a rehearsal and what the database lets go.
func decideFrozen(spec Spec, facts *Facts, data *database.Decision, constraints []rollout.Constraint) *Decision {
	// Unless the database is what freezes, its decision is one to apply the spec, which must wait with the rest.
	if rollout.Frozen(data.Constraints) == nil {
		data = database.Keep(facts.database)
	}
	dropped := append(facts.successor.Keys(), data.Drop)
	return &Decision{
		rolloutDecision: rolloutDecision{workload: workload.Freeze(facts.workload, constraints, dropped...)},
		database:        data,
		withdrawal:      withdraw(spec, facts.access),
	}
}
