package database

import (
	"cmp"
	"slices"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Decision says what the database is to be, and what that means for Coder. Nothing changes it once it is returned.
type Decision struct {
	// Constraints are what the rules ask of Coder's Deployment.
	Constraints []rollout.Constraint
	// Breach is the first way in which the Cluster breaks the policy, if it does.
	Breach error
	// Env points Coder at the database. Secret is the one that CloudNativePG makes for a Cluster of ours.
	Env    []env.Var
	Secret env.Use

	// Record is to be stored on the Cluster, or on the ConfigMap of an external database.
	Record Record
	// External is the ID of the user's own database, if it is one. ParsedID is that of the Facts.
	External, ParsedID annotation.DatabaseID
	// Cluster describes ours, if it is to be applied.
	Cluster *Cluster

	// BackupStore is set if the Cluster archives, and RecoveryStore if it has yet to be restored from an archive.
	BackupStore, RecoveryStore *cnpg.ObjectStoreSpec
	Backups                    BackupDecision
	Verification               VerificationDecision
	// Trial is set while an edit is being tried, and Restart while it takes effect.
	Trial   *TrialDecision
	Restart *RestartDecision
	// verdict is what the trial has shown so far.
	verdict trialVerdict

	// Keep are the keys of the objects that stay as they are, unless others are desired in their place. KeepData are
	// the same, but go on following the deletion policy.
	KeepData, Keep plan.Keys
	// Drop is the key of an object that goes even if everything else is frozen.
	Drop string
}

// Setup says how far Coder has been set up on the database, which only the control plane can tell.
type Setup struct {
	// MayHaveUsers is false while Coder can't have made its first user yet.
	MayHaveUsers bool
	// HasOwner is true once Coder is known to have one.
	HasOwner bool
	// Bootstrapped is true if all initializers have completed.
	Bootstrapped bool
}

// Decide returns what the database is to be. An error refuses the spec.
func Decide(spec Spec, facts *Facts, limits policy.Policy, setup Setup) (*Decision, error) {
	if err := cmp.Or(refuseTwoSources(spec, facts), refuseOrphaning(spec, facts), refuseRevert(spec, facts)); err != nil {
		return nil, err
	}
	// What the control plane has seen is true of the data that Coder is about to leave.
	if facts.GoingBack() {
		setup = Setup{MayHaveUsers: true}
	}
	var constraints []rollout.Constraint
	for _, rule := range rules {
		constraints = append(constraints, rule(spec, facts)...)
	}
	if rollout.Frozen(constraints) != nil {
		return decideFrozen(spec, facts, limits, constraints), nil
	}

	var decision Decision
	var err error
	if facts.External {
		decision = decideExternal(spec, facts)
	} else {
		decision, err = decideComposed(spec, facts, limits, setup)
	}
	if err := cmp.Or(err, refuseDowngrade(facts)); err != nil {
		return nil, err
	}

	decision.Constraints = constraints
	decision.KeepData = slices.Concat(decision.KeepData, keptUpgradeBackups(facts))
	decision.Record = facts.Record
	decision.Record.Bootstrapped = facts.Record.Bootstrapped || setup.Bootstrapped
	return &decision, nil
}

// Keep returns the decision that changes nothing, for a control plane that is frozen for some other reason.
func Keep(facts *Facts) *Decision { return new(unchanged(facts)) }

// unchanged is what each case starts from, since no edit drops what holds data or describes it.
func unchanged(facts *Facts) Decision {
	keys := facts.Workload.Keys
	clusters := clusterKeys(keys)
	if len(clusters) == 0 {
		return Decision{KeepData: plan.Keys{keyCluster, keyRecoveryStore}, Keep: plan.Keys{keyRecord}}
	}
	// A Cluster that is only kept goes on archiving, and stays behind its NetworkPolicy.
	needs := append(plan.Keys{keyRecoveryStore, keyBackupStore, keyNetworkPolicy}, keys.With(keyRevertedPolicy)...)
	return Decision{
		KeepData: slices.Concat(clusters, needs),
		Keep:     append(plan.Keys{keyRecord}, keys.With(keySchedule)...),
	}
}

// decideFrozen leaves all as it is while Coder may be about to lose its database. There are two exceptions.
func decideFrozen(spec Spec, facts *Facts, limits policy.Policy, constraints []rollout.Constraint) *Decision {
	decision := unchanged(facts)
	decision.Constraints = constraints

	switch {
	case facts.deleting():
		// To go on applying the Cluster could make an empty one the moment that it is gone.
		decision.Drop = spec.clusterKey(spec.name())
		decision.KeepData = plan.Keys{keyRecoveryStore}
	case facts.Duplicated:
		// The Cluster archives to the folder of its original, and must leave that at once.
		cluster, err := decideCluster(spec, facts, judgeTrial(spec, facts))
		if err == nil && breach(spec, facts, cluster, limits) == nil {
			decision.Cluster = cluster
			decision.Record = facts.Record
		}
	}
	return &decision
}

// decideExternal points Coder at the user's own database. A Cluster that Coder ran on before stays.
func decideExternal(spec Spec, facts *Facts) Decision {
	decision := unchanged(facts)
	// The record is left alone while the URL can't be read, since it may be of another database.
	if facts.Missing == "" {
		decision.External = facts.ID
		decision.ParsedID = facts.ParsedID
	}
	// A URL that the user gives as a variable is in the pod already.
	if facts.URLField == "" {
		decision.Env = urlVariable(spec)
	}
	return decision
}

// decideComposed describes our Cluster, with its stores, its backups and the edit that is under way.
func decideComposed(spec Spec, facts *Facts, limits policy.Policy, setup Setup) (Decision, error) {
	decision := unchanged(facts)
	// A source that can't be read may yet name an external database, so no Cluster is made meanwhile.
	if facts.Missing != "" {
		return decision, nil
	}
	decision.Env = urlVariable(spec)
	decision.Secret = spec.Secret()
	// A Cluster can't be told later where its data is, so it is made only once that is known.
	if awaitedSource(spec, facts) != nil {
		return decision, nil
	}

	decision.verdict = judgeTrial(spec, facts)
	cluster, err := decideCluster(spec, facts, decision.verdict)
	if err != nil {
		return Decision{}, err
	}
	decision.Cluster = cluster
	decision.Breach = breach(spec, facts, cluster, limits)
	decision.BackupStore = backupStore(spec, facts)
	decision.RecoveryStore = recoveryStore(spec, facts)
	if err := refuseTwoRegions(facts, decision.BackupStore, decision.RecoveryStore); err != nil {
		return Decision{}, err
	}
	if spec.Backup != nil {
		decision.Backups = decideBackups(spec, facts, setup, cluster, decision.BackupStore)
		decision.Verification = decideVerification(spec, facts)
	}
	decision.Trial = decideTrial(spec, facts)
	decision.Restart = decideRestart(facts, cluster)

	// The Cluster is applied, so its store, its schedule and its NetworkPolicy follow the spec, and go if that drops them.
	decision.KeepData = append(keptAfterRevert(spec, facts), keyRecoveryStore)
	decision.Keep = plan.Keys{keyRecord}
	// The present data is backed up for as long as Coder writes to it.
	if facts.GoingBack() {
		decision.Keep = append(decision.Keep, facts.Workload.Keys.With(keySchedule)...)
	}
	return decision, nil
}

// urlVariable gives Coder the URL from the spec's Secret.
func urlVariable(spec Spec) []env.Var {
	secret := spec.Secret()
	return []env.Var{env.Force(env.Secret(env.DatabaseURL, secret.Name, secret.Key))}
}
