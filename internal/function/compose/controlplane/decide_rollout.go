package controlplane

import (
	"slices"

	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A rolloutDecision says what becomes of the pods in this pass. The package's comment walks through a rollout.
type rolloutDecision struct {
	// workload is the Deployment: its pod template, its strategy, and whether it has any pod.
	workload *workload.Decision
	// successor says what the old pods still wait for, if they must stop before the new ones start.
	successor successor.Decision
	// held is what stays for the old pods while they serve.
	held heldObjects
	// backupWaits is true while an upgrade waits for anything but its backup. The backup is taken last, to be fresh.
	backupWaits bool
}

// decideRollout settles the Deployment, given what goes into its pod template and the constraints of all rules.
func decideRollout(
	spec Spec, facts *Facts, exposed *exposure.Decision, pod workload.Additions, constraints []rollout.Constraint,
) rolloutDecision {
	// The proposal is the pod template that the spec asks for, and what the rules allow.
	proposal := workload.Propose(spec.workload, facts.workload, pod, constraints)

	// An edit is a rolling update unless a rule asks for Recreate. Then nobody is served from the old pod's stop until
	// the new one is ready, so the successor part keeps the old pod until all is prepared.
	preparation := successor.Decide(spec.successor(), facts.successor, describeEdit(spec, facts, proposal))

	// The Deployment gets the proposed template, unless a rule or the successor part keeps the pods.
	deployment := workload.Decide(spec.workload, facts.workload, proposal, preparation.Guard(facts.successor))

	return rolloutDecision{
		workload:    deployment,
		successor:   preparation,
		held:        heldForOldPods(facts, exposed, proposal, deployment.Rollout),
		backupWaits: facts.database.Upgrading() && preparation.BeforeBackup(),
	}
}

// describeEdit tells the successor part what only the other parts know.
func describeEdit(spec Spec, facts *Facts, proposal workload.Proposal) successor.Edit {
	edit := successor.Edit{
		Proposal:     proposal,
		Migrates:     facts.database.Migrates(),
		Moves:        !facts.database.InUse(),
		Database:     database.Original(spec.database, facts.database),
		Policy:       facts.policy,
		Confirmation: database.AwaitedConfirmation(spec.database, facts.database),
		Backup:       database.AwaitedBackup(spec.database, facts.database),
	}
	// Only the provider can see running builds, and only while the operator's access works.
	if spec.Bootstrap.On() && facts.initializers[keyOperator].State.Ready {
		edit.Operator = &facts.operator.status
		edit.Token = new(spec.operatorToken())
	}
	return edit
}

// heldObjects are what the old pods use. They were started with the old address, ports and Secrets, so an edit of those
// objects would cut them off before their successors serve.
type heldObjects struct {
	// forOldPods is true while anything is held. The addresses in the status then stay those of the old pods.
	forOldPods bool
	// unchanged are the keys of the objects that stay as they are, whatever is desired.
	unchanged plan.Keys
	// kept are the keys of the objects that stay even if they are no longer desired. They include the unchanged.
	kept plan.Keys
}

// heldForOldPods returns what must stay for as long as old pods serve. resolved is what becomes of the Deployment.
func heldForOldPods(
	facts *Facts, exposed *exposure.Decision, proposal workload.Proposal, resolved rollout.Rollout,
) heldObjects {
	// Old pods serve before the Deployment has the new template, and after that until their successors are ready.
	beforeEdit := proposal.Changes() && facts.workload.Deployment.Status.ReadyReplicas > 0
	oldPodsServe := beforeEdit || facts.workload.OldPodsServe()
	if resolved.Stopped || !oldPodsServe {
		return heldObjects{}
	}

	// To open or close the way in doesn't wait for a rollout. But while a move to another database is held, that was
	// decided for the next database, and the old pods are still on the one before.
	moveIsHeld := resolved.KeepPods && !facts.database.InUse()
	opensOrCloses := exposed.Closed != nil || facts.exposure.LeadsNowhere || facts.database.Copy()
	if opensOrCloses && !moveIsHeld {
		return heldObjects{}
	}

	keys := facts.workload.Keys
	routes, certificates := exposure.InUse(keys, exposed.ServesBoth && !moveIsHeld)
	// A ProviderConfig names the Service's port, so it changes together with the Service.
	unchanged := slices.Concat(routes, keys.With(managed.KeyConfig))
	kept := slices.Concat(unchanged, certificates, workload.InUse(keys))
	if moveIsHeld {
		// The initializers belong to the database that the old pods are on.
		kept = append(kept, keys.With(keyInitializer)...)
	}
	return heldObjects{forOldPods: true, unchanged: unchanged, kept: kept}
}

// earlierAccountInUse reports whether pods of another ServiceAccount than the spec's still need their rights.
func earlierAccountInUse(spec Spec, facts *Facts) bool {
	server := facts.workload
	if !server.EverUnpaused() || server.Stopped() {
		return false
	}
	if server.Deployment.Spec.Template.Spec.ServiceAccountName != spec.workload.ServiceAccountName() {
		return true
	}
	// A pod that has been told to stop needs them too, since it finishes its builds.
	return facts.earlierAccount && (server.OldPodsServe() || facts.earlierPods)
}
