package template

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/evidence"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// tailLines is how much of an agent's log a failure quotes.
const tailLines = 10

// evidenceTimeout leaves most of a reconcile's minute for storing the verdict.
const evidenceTimeout = 15 * time.Second

// observeRehearsal reads what decideRehearsal needs in the stage that the wanted rehearsal is in. While it only waits,
// that is nothing.
func observeRehearsal(
	ctx context.Context, s *reconciler.Scope, shared facts, wanted *rehearsal,
) (f rehearsalFacts, err error) {
	f = rehearsalFacts{facts: shared, wanted: wanted}
	switch current := stageOf(shared, wanted); current {
	case stageCreating:
		return observeFirstBuild(ctx, s, f)
	case stageOnBlank, stageStartedOnOld, stageStoppedOnOld, stageStoppedOnNew:
		return observeBetweenBuilds(ctx, s, f, current)
	case stageStartedOnNew:
		return observeLastStart(ctx, s, f)
	case stageDeleting:
		f.buildLog, err = observeFailedDeletion(ctx, s, shared)
	}
	return f, err
}

// observeFirstBuild adds which version the test workspace can be created on, and that version's parameters.
func observeFirstBuild(ctx context.Context, s *reconciler.Scope, f rehearsalFacts) (_ rehearsalFacts, err error) {
	f.oldNeedsAuth, err = requiresExternalAuth(ctx, s, f.wanted.from)
	if err != nil {
		return f, err
	}
	f.newNeedsAuth, err = requiresExternalAuth(ctx, s, f.wanted.to)
	if err != nil || !f.authIsRecorded() {
		return f, err
	}
	if f.needsBlank() {
		f.blank, err = getBlankVersion(ctx, s, f.facts)
		if err != nil {
			return f, err
		}
	}
	if on, ready := f.creationVersion(); ready {
		f.parameters, err = observeParameters(ctx, s, f.facts, version{}, on)
	}
	return f, err
}

// observeBetweenBuilds adds the log of the last build, if that is judged, and the parameters of the next.
func observeBetweenBuilds(
	ctx context.Context, s *reconciler.Scope, f rehearsalFacts, current stage,
) (_ rehearsalFacts, err error) {
	if current == stageStoppedOnOld && coder.Failed(f.build().Job) {
		f.buildLog, err = readBuildLog(ctx, s, f.build())
		return f, err // No build follows.
	}
	if current == stageStoppedOnNew {
		f.buildLog, err = readBuildLog(ctx, s, f.build())
		if err != nil {
			return f, err
		}
	}
	next, _ := nextBuild(*f.wanted, current)
	f.parameters, err = observeParameters(ctx, s, f.facts, versionOfBuild(f.build()), next)
	return f, err
}

// observeLastStart adds what the final verdict goes by, once that is due.
func observeLastStart(ctx context.Context, s *reconciler.Scope, f rehearsalFacts) (_ rehearsalFacts, err error) {
	if awaitsAgents(f.facts) {
		return f, nil
	}
	f.buildLog, err = readBuildLog(ctx, s, f.build())
	if err != nil || firstBroken(buildRules, f) != nil {
		return f, err
	}

	// What follows is for testRules and for a version that passes.
	if agent := unreadyAgent(f.build()); agent != nil && f.spec.Test != nil {
		f.agentLog, err = readAgentLog(ctx, s, agent.ID)
		return f, err // The version can no longer pass.
	}
	if f.wanted.updates() {
		required, err := requiredParameters(ctx, s, f.wanted.from, f.wanted.to)
		if err != nil {
			return f, err
		}
		f.newParameters = parameterNames(required)
	}
	return f, nil
}

// readAgentLog returns the last lines. It hides secrets now, since one that a message has cut short wouldn't be found.
func readAgentLog(ctx context.Context, s *reconciler.Scope, agent uuid.UUID) ([]string, error) {
	log, err := s.Coder.AgentLog(ctx, agent)
	if err != nil {
		return nil, reconciler.Wrap(err, "read the agent's log")
	}
	var lines []string
	for _, line := range log[max(0, len(log)-tailLines):] {
		lines = append(lines, s.Redact(line.Output))
	}
	return lines, nil
}

// observeEvidence asks Kubernetes about a test workspace that has failed to work. The verdict stands without it.
func observeEvidence(ctx context.Context, s *reconciler.Scope, f facts, v verdict) evidence.Evidence {
	failedToWork := v.reason == v1alpha1.ReasonTestFailed || v.reason == v1alpha1.ReasonNotRehearsed
	if !failedToWork || f.testWorkspace == nil || !f.content.secretsAreHidden() {
		return evidence.Evidence{}
	}
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	found, err := evidence.Collect(ctx, s, *f.testWorkspace)
	if err != nil {
		found.Events = append(found.Events, fmt.Sprintf(msgNoEvidence, s.Redact(err.Error())))
	}
	return found
}

// observeFailedDeletion returns the log of the test workspace's deletion, if decideDeletion is going to quote it.
func observeFailedDeletion(ctx context.Context, s *reconciler.Scope, f facts) ([]codersdk.ProvisionerJobLog, error) {
	if deletionBackoff(f) <= 0 || !f.content.secretsAreHidden() {
		return nil, nil
	}
	return readBuildLog(ctx, s, f.testWorkspace.LatestBuild)
}

// requiresExternalAuth reports whether a version, if there is one, has a coder_external_auth that isn't optional.
func requiresExternalAuth(ctx context.Context, s *reconciler.Scope, v version) (bool, error) {
	if v.id == uuid.Nil {
		return false, nil
	}
	providers, err := s.Coder.TemplateVersionExternalAuth(ctx, v.id)
	if coder.Is(err, coder.NotFound) { // One of them is no longer in Coder's settings, and no one has its token.
		return true, nil
	}
	required := func(p codersdk.TemplateVersionExternalAuth) bool { return !p.Optional }
	return slices.ContainsFunc(providers, required), reconciler.Wrap(err, "list the version's external auth providers")
}

func getBlankVersion(ctx context.Context, s *reconciler.Scope, f facts) (*codersdk.TemplateVersion, error) {
	v, err := coder.Found(s.Coder.TemplateVersionByOrganizationAndName(ctx, f.org, f.template.Name, blankName(f)))
	return v, reconciler.Wrap(err, "get the blank version")
}
