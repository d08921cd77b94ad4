package consequence

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/names"
)

// A rollout is what an edit does to a Deployment that exists before and after it.
type rollout struct {
	before, after deployment
	// who is the subject of the messages, such as "the proxy".
	who string
	// isServer is true for a control plane, the only kind with a database to migrate.
	isServer bool
	// rehearses is true if the function tries the new pod on the way, before the old ones stop.
	rehearses bool
	// backsUp is true if the function has the database backed up on the way.
	backsUp bool
	// stopsFirst is true if the function has the old pods stop before a new one starts.
	stopsFirst bool
}

// pods says what happens to the pods of Coder, of a proxy or of a provisioner.
func pods(e edit.Edit) []edit.Consequence {
	r, exists := rolloutOf(e)
	if !exists {
		return nil
	}

	ran := r.before.hasPods()
	runs := r.after.hasPods()
	replacesPods := differ(r.before.Spec.Template, r.after.Spec.Template)
	switch {
	case ran && !runs:
		return []edit.Consequence{edit.Stops.Saying(msgStops, r.who)}
	case !ran && runs:
		return append(r.newVersion(), edit.Starts.Saying(msgStarts, r.who))
	case runs && replacesPods:
		return slices.Concat(r.newVersion(), []edit.Consequence{r.restart()}, r.scaleDown())
	}
	return r.scaleDown()
}

// rolloutOf returns false if the composite has no pods, or if the edit creates their Deployment.
func rolloutOf(e edit.Edit) (rollout, bool) {
	after := servingDeployment(e.After.Objects)
	if after == nil {
		return rollout{}, false
	}
	before := predecessor(e, after)
	if before == nil {
		return rollout{}, false
	}

	r := rollout{
		before:    observeDeployment(before),
		after:     observeDeployment(after),
		rehearses: slices.ContainsFunc(slices.Concat(e.Passes...), isOfRehearsal),
		backsUp:   hasKind(without(e.After.Objects, e.Before.Objects), cnpg.Backups.Kind),
	}
	r.stopsFirst = r.after.recreates() || stoppedOnTheWay(r.before, e.Passes)

	// The kind of a claim has that of its composite in it.
	switch kind := e.After.Manifest.GetKind(); {
	case strings.Contains(kind, v1alpha1.KindControlPlane):
		r.who = "Coder"
		r.isServer = true
	case strings.Contains(kind, v1alpha1.KindWorkspaceProxy):
		r.who = "the proxy"
	default:
		r.who = "the provisioner"
	}
	return r, true
}

// stoppedOnTheWay reports whether a pass took the pods away, or gave them a new template with the strategy Recreate.
// The state of rest doesn't tell, since the function goes back to rolling updates once the new pods serve.
func stoppedOnTheWay(before deployment, passes [][]*edit.Object) bool {
	templateHash := before.templateHash
	for _, objects := range passes {
		obj := servingDeployment(objects)
		if obj == nil {
			continue
		}
		desired := observeDeployment(obj)
		scaledToZero := ptr.Deref(desired.Spec.Replicas, 1) == 0
		recreated := desired.recreates() && desired.templateHash != templateHash
		if scaledToZero || recreated {
			return true
		}
		templateHash = desired.templateHash
	}
	return false
}

// hasPods is true of a Deployment that was paused after its start too.
func (d deployment) hasPods() bool {
	neverStarted := d.Spec.Paused && d.Status.Replicas == 0
	return ptr.Deref(d.Spec.Replicas, 1) > 0 && !neverStarted
}

func (d deployment) recreates() bool {
	return d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}

// changesVersion takes another image for another version, unless both name the same one.
func (r rollout) changesVersion() bool {
	version := names.CoderVersion(r.after.image)
	namesSameVersion := version != "" && version == names.CoderVersion(r.before.image)
	return r.before.image != r.after.image && !namesSameVersion
}

// newVersion says which version takes the place of which, and whether there is a way back from its migration.
func (r rollout) newVersion() []edit.Consequence {
	if !r.changesVersion() {
		return nil
	}
	from := names.CoderVersion(r.before.image)
	to := names.CoderVersion(r.after.image)
	fromName := cmp.Or(from, r.before.image)
	toName := cmp.Or(to, r.after.image)

	consequence := edit.Upgrades.Saying(msgUpgrades, r.who, fromName, toName)
	if bothKnown := from != "" && to != ""; bothKnown && semver.Compare(to, from) < 0 {
		consequence = edit.Downgrades.Saying(msgDowngrades, r.who, fromName, toName)
	}
	if r.rehearses {
		consequence.Message += msgRehearses
	}
	switch {
	case r.isServer && r.backsUp:
		consequence.Message += msgBacksUp
	case r.before.database != r.after.database && consequence.Type == edit.Downgrades:
		// The earlier version gets data of its own, so nothing is migrated.
	case r.isServer:
		consequence.Message += msgNoBackup
	}
	return []edit.Consequence{consequence}
}

// restart says how the pods are replaced.
func (r rollout) restart() edit.Consequence {
	consequence := edit.Restarts.Saying(msgRolls, r.who)
	if r.stopsFirst {
		consequence = edit.Restarts.Saying(msgRecreates, r.who)
		consequence.Message += r.whyPodsStopFirst()
	}

	// No field that the user wrote shows this cause, so it is named.
	sameSpec := !differ(r.before.templateWithoutNotes, r.after.templateWithoutNotes)
	if sameSpec && r.before.secretsHash != r.after.secretsHash {
		consequence.Message += msgForSecret
	}

	status := r.before.Status
	if rollingOut := status.ReadyReplicas > 0 && status.Replicas > status.UpdatedReplicas; rollingOut {
		consequence.Message += msgUnlessUndone
	}
	return consequence
}

// whyPodsStopFirst returns a sentence to add, or "" if the pod templates don't show the cause.
func (r rollout) whyPodsStopFirst() string {
	switch {
	case r.changesVersion():
		return msgBecauseOfVersion
	case r.before.database != r.after.database:
		return msgBecauseOfDatabase
	case r.after.recreates():
		return msgBecauseOfStrategy
	}
	return ""
}

// scaleDown warns when the spec stops naming a number of pods. The API server then sets its default of 1, before an
// autoscaler has had its say.
func (r rollout) scaleDown() []edit.Consequence {
	had := ptr.Deref(r.before.Spec.Replicas, 1)
	if r.after.Spec.Replicas != nil || had <= 1 {
		return nil
	}
	return []edit.Consequence{edit.Warns.Saying(msgAutoscaled, r.who, had)}
}
