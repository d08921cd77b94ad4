package template

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// A verdict ends a rehearsal, and is stored as its result. Its reason says what becomes of the new version:
//
//	Passed        It may become active.
//	NotRehearsed  Nothing is known against it, and a person may approve it by name.
//	any other     It is refused, and no approval overrules that.
type verdict struct {
	reason             string
	message            string
	requiredParameters []string // People must give these a value when they update.
}

// A rule looks at a build of the new version that has ended. It returns nil if it finds no fault.
//
// To add one, write its function, list it below, and give it a case in TestDecideRehearsal. Its message goes in
// messages.go. A rule has the spec, the build with its resources and agents, and the build's log. If one of testRules
// needs more from Coder, add that to rehearsalFacts and read it in observeLastStart.
type rule func(rehearsalFacts) *verdict

var (
	// buildRules judge both builds of the new version, the stop and the start. The first that is broken wins.
	buildRules = []rule{keepsData, endsInTime, buildSucceeds, logShowsPlan}
	// testRules judge the started workspace, and only if the spec asks for a test. They run once all agents are ready,
	// or a startup script has failed, or the time is up.
	testRules = []rule{hasAgent, agentsAreReady}
)

func firstBroken(rules []rule, f rehearsalFacts) *verdict {
	for _, judge := range rules {
		if broken := judge(f); broken != nil {
			return broken
		}
	}
	return nil
}

// finalVerdict judges the last build of a rehearsal.
func finalVerdict(f rehearsalFacts) *verdict {
	if broken := firstBroken(buildRules, f); broken != nil {
		return broken
	}
	if f.spec.Test != nil {
		if broken := firstBroken(testRules, f); broken != nil {
			return broken
		}
	}
	return &verdict{reason: v1alpha1.ReasonPassed, requiredParameters: f.newParameters}
}

// keepsData refuses an update that destroys something which a stopped workspace keeps.
func keepsData(f rehearsalFacts) *verdict {
	// With no old version there is no update, though the claim of a prebuilt workspace may replace things.
	if !f.wanted.updates() {
		return nil
	}
	lost := destroyed(f.buildLog, f.test().AllowReplace)
	if len(lost) == 0 {
		return nil
	}
	list, _ := json.Marshal(lost) // Strings always encode.
	message := fmt.Sprintf(msgDestroysData, f.wanted.from.name, strings.Join(lost, ", "), list)
	return &verdict{reason: v1alpha1.ReasonDestroysData, message: message}
}

// endsInTime refuses a build that was cancelled, which awaitBuild does to one that is overdue.
func endsInTime(f rehearsalFacts) *verdict {
	b := f.build()
	if b.Job.CanceledAt == nil {
		return nil
	}
	why := coder.Diagnostics(f.buildLog, b.Job)
	return failedOrInconclusive(f.facts, fmt.Sprintf(msgBuildTimeout, b.Transition, timeout(f.facts), why))
}

func buildSucceeds(f rehearsalFacts) *verdict {
	b := f.build()
	if !coder.Failed(b.Job) {
		return nil
	}
	return failedOrInconclusive(f.facts, fmt.Sprintf(msgBuildFailed, b.Transition, coder.Diagnostics(f.buildLog, b.Job)))
}

// logShowsPlan refuses an update whose log has gaps, since keepsData may then have missed a loss.
func logShowsPlan(f rehearsalFacts) *verdict {
	if !f.wanted.updates() || showsPlan(f.buildLog) {
		return nil
	}
	return failedOrInconclusive(f.facts, msgLogIncomplete)
}

// hasAgent refuses a workspace that no one could connect to. No missing token explains that, so it always counts.
func hasAgent(f rehearsalFacts) *verdict {
	if len(coder.Agents(f.build())) > 0 {
		return nil
	}
	return &verdict{reason: v1alpha1.ReasonTestFailed, message: msgNoAgent}
}

// agentsAreReady refuses a workspace whose agents haven't connected, run their scripts and got their apps healthy.
func agentsAreReady(f rehearsalFacts) *verdict {
	agent := unreadyAgent(f.build())
	if agent == nil {
		return nil
	}
	message := fmt.Sprintf(msgAgentTimeout, timeout(f.facts), coder.WhyAgentNotReady(*agent))
	if coder.ScriptFailed(*agent) {
		message = fmt.Sprintf(msgScriptFailed, agent.Name)
	}
	if len(f.agentLog) > 0 {
		message += msgLogEnds
	}
	for _, line := range f.agentLog {
		// Each is cut, so that the last, which matters most, is within the limit of a message.
		message += fmt.Sprintf(" %.140q", line)
	}
	return failedOrInconclusive(f.facts, message)
}

// failedOrInconclusive is the verdict on a failure that shows no loss of data. It counts against the new version only
// if the spec asks for a test, and the workspace had all that a person's would have. Otherwise a person decides.
func failedOrInconclusive(f facts, message string) *verdict {
	switch {
	case f.stored.TestWorkspace.LacksExternalAuth:
		return notRehearsed(msgNoExternalAuth + message)
	case f.spec.Test == nil:
		return notRehearsed(message)
	default:
		return &verdict{reason: v1alpha1.ReasonTestFailed, message: message}
	}
}

// notRehearsed is the verdict on a rehearsal that couldn't be done, through no known fault of the new version.
func notRehearsed(message string) *verdict {
	return &verdict{reason: v1alpha1.ReasonNotRehearsed, message: message}
}

// parametersMissing is the verdict on a build that can't be asked for, since some parameters have no value.
func parametersMissing(f rehearsalFacts, on version, missing []string) *verdict {
	message := fmt.Sprintf(msgParameterRequired, missing, on.name, missing[0])
	if f.spec.Test != nil && on == f.wanted.to {
		return &verdict{reason: v1alpha1.ReasonParameterRequired, message: message}
	}
	return notRehearsed(message)
}

// buildRefused is the verdict on a build that Coder wouldn't begin.
func buildRefused(f facts, r rehearsal, on version, why string) *verdict {
	message := fmt.Sprintf(msgBuildRefused, on.name, why)
	if on == r.to {
		return failedOrInconclusive(f, message)
	}
	return notRehearsed(message)
}

// unreadyAgent returns an agent whose script has failed, or else any that isn't ready, or else nil.
func unreadyAgent(b codersdk.WorkspaceBuild) *codersdk.WorkspaceAgent {
	agents := coder.Agents(b)
	if i := slices.IndexFunc(agents, coder.ScriptFailed); i >= 0 {
		return &agents[i]
	}
	for _, agent := range agents {
		if coder.WhyAgentNotReady(agent) != "" {
			return &agent
		}
	}
	return nil
}
