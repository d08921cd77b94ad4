package database

import (
	"maps"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/names"
)

// trialSeconds is how long a trial may go without a result. It allows for a slow pull, and for a new volume.
const trialSeconds = 300

// A TrialDecision describes the objects of a trial.
type TrialDecision struct {
	Trial

	// Model is the Cluster as it is, and RunningImage is the image that its instances have.
	Model        cnpg.ClusterSpec
	RunningImage string
	// Parameters are those that the instances would get, with CloudNativePG's defaults.
	Parameters map[string]string

	// Store is the object store to try, if any. Folder is the scratch Cluster's in it, once that is known.
	Store  *cnpg.ObjectStoreSpec
	Folder string
	// AwaitsAuthority is true while no instance could start with the store, for lack of its CA certificate.
	AwaitsAuthority bool
	// HasScratch leaves the scratch Cluster as it is.
	HasScratch bool
}

// decideTrial returns the objects of the trial that is due, or nil. They stay while it fails, so it passes by itself
// once a Secret is corrected or a node is added. They also stay until a pass is stored.
func decideTrial(spec Spec, facts *Facts) *TrialDecision {
	trial := facts.Trial
	// To ask again for what was refused would keep Crossplane from writing the status.
	if trial == nil || trial.Refused != "" {
		return nil
	}
	decision := &TrialDecision{
		Trial:        trial.Trial,
		Model:        facts.Cluster.Spec,
		RunningImage: facts.runningImage(),
		Parameters:   trialParameters(facts),
		HasScratch:   trial.Scratch != nil,
	}
	if !trial.OfStore {
		return decision
	}
	decision.Store = storeSpec(spec.with(trial.Wanted), facts, *storeOf(trial.Wanted), facts.BackupStore)
	decision.AwaitsAuthority = trial.MissingAuthority != ""
	// The plugin refuses a folder that has a log already, so even a repeat of the same trial needs another. The UID of
	// the timer is new each time.
	if trial.Timer != nil {
		decision.Folder = spec.name() + "-trial-" + names.Hash(string(trial.Timer.UID))
	}
	return decision
}

// trialParameters returns the Cluster's parameters as the edit would leave them.
func trialParameters(facts *Facts) map[string]string {
	parameters := map[string]string{}
	// What the Cluster has beyond the last spec are CloudNativePG's defaults. Its fixed ones name files that only a real
	// instance has.
	for name, value := range facts.Cluster.Spec.PostgreSQL.Parameters {
		_, fromSpec := facts.Edits.Applied.Parameters[name]
		if !fromSpec && !cnpg.Fixed(name) {
			parameters[name] = value
		}
	}
	maps.Copy(parameters, facts.Trial.Wanted.Parameters)
	return parameters
}
