package template

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// tailLines is how much of an agent's log a failure quotes.
const tailLines = 10

// judgeBuild reports whether an ended build of the new version did no harm, and refuses the version if not.
func (e *external) judgeBuild(ctx context.Context, r *rehearsal) (passed bool, err error) {
	b := e.workspace.LatestBuild
	log, err := e.Coder.BuildLog(ctx, b.ID)
	if err != nil {
		return false, reconciler.Wrap(err, "read the build's log")
	}
	// With no version to come from there is no update, though the claim of a prebuilt workspace may replace things.
	updates := r.from.id != uuid.Nil
	switch lost := destroyed(log, e.test().AllowReplace); {
	case updates && len(lost) > 0:
		list, _ := json.Marshal(lost) // Strings always encode.
		e.refuse(r, v1alpha1.ReasonDestroysData, msgDestroysData, r.from.name, strings.Join(lost, ", "), list)
	case b.Job.CanceledAt != nil:
		e.fail(r, msgBuildTimeout, b.Transition, e.timeout(), coder.Diagnostics(log, b.Job))
	case coder.Failed(b.Job):
		e.fail(r, msgBuildFailed, b.Transition, coder.Diagnostics(log, b.Job))
	case updates && !showsPlan(log):
		e.fail(r, msgLogIncomplete)
	default:
		return true, nil
	}
	return false, nil
}

var (
	// The plan is read from the log, since Coder has timings only for a build that succeeded.
	plannedLoss = regexp.MustCompile(`^(\S.*): Plan to (?:delete|replace)$`)
	planSummary = regexp.MustCompile(`^Plan: .*?(\d+) to destroy`)
)

// showsPlan reports whether a log names as many losses as Terraform counted. Coder drops lines that it fails to store.
func showsPlan(log []codersdk.ProvisionerJobLog) bool {
	named, counted := 0, -1
	for _, line := range log {
		if m := planSummary.FindStringSubmatch(line.Output); m != nil {
			counted, _ = strconv.Atoi(m[1])
		} else if plannedLoss.MatchString(line.Output) {
			named++
		}
	}
	return counted >= 0 && named >= counted
}

// destroyed lists what a build of a stopped workspace planned to delete or replace, and that may hold data. All that
// such a workspace has is what survives a stop.
func destroyed(log []codersdk.ProvisionerJobLog, allowed []string) (addresses []string) {
	for _, line := range log {
		m := plannedLoss.FindStringSubmatch(line.Output)
		if m == nil || !mayHoldData(m[1]) {
			continue
		}
		covers := func(address string) bool {
			rest, ok := strings.CutPrefix(m[1], strings.TrimSpace(address))
			return ok && (rest == "" || rest[0] == '[' || rest[0] == '.')
		}
		if !slices.ContainsFunc(allowed, covers) {
			addresses = append(addresses, m[1])
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// judgeStart ends a rehearsal. Only a test that the spec asks for cares whether the workspace works.
func (e *external) judgeStart(ctx context.Context, r *rehearsal) error {
	if e.spec.Test != nil {
		return e.judgeAgents(ctx, r)
	}
	if passed, err := e.judgeBuild(ctx, r); !passed {
		return err
	}
	return e.pass(ctx, r)
}

// judgeAgents waits for the agents and apps of the last build.
func (e *external) judgeAgents(ctx context.Context, r *rehearsal) error {
	b := e.workspace.LatestBuild
	var agents []codersdk.WorkspaceAgent
	for _, resource := range b.Resources {
		agents = append(agents, resource.Agents...)
	}
	// Coder's own verdict, health.healthy, is true of an agent that has yet to connect.
	culprit := slices.IndexFunc(agents, coder.ScriptFailed)
	if culprit < 0 {
		culprit = slices.IndexFunc(agents, func(a codersdk.WorkspaceAgent) bool { return coder.WhyAgentNotReady(a) != "" })
	}
	if culprit >= 0 && !coder.Failed(b.Job) && !coder.ScriptFailed(agents[culprit]) && !e.overdue(b) {
		e.awaitBuild(b)
		return nil
	}

	if passed, err := e.judgeBuild(ctx, r); !passed {
		return err
	}
	if len(agents) == 0 {
		e.refuse(r, v1alpha1.ReasonTestFailed, msgNoAgent)
		return nil
	}
	if culprit >= 0 {
		return e.refuseAgent(ctx, r, agents[culprit])
	}
	return e.pass(ctx, r)
}

func (e *external) pass(ctx context.Context, r *rehearsal) error {
	result := v1alpha1.Rehearsal{Reason: v1alpha1.ReasonPassed}
	if r.from.id != uuid.Nil {
		required, err := e.requiredParameters(ctx, r.from, r.to)
		if err != nil {
			return err
		}
		result.RequiredParameters = parameterNames(required)
	}
	e.conclude(r, result)
	return nil
}

func (e *external) refuseAgent(ctx context.Context, r *rehearsal, a codersdk.WorkspaceAgent) error {
	log, err := e.Coder.AgentLog(ctx, a.ID)
	if err != nil {
		return reconciler.Wrap(err, "read the agent's log")
	}
	message := fmt.Sprintf(msgAgentTimeout, e.timeout(), coder.WhyAgentNotReady(a))
	if coder.ScriptFailed(a) {
		message = fmt.Sprintf(msgScriptFailed, a.Name)
	}
	if len(log) > 0 {
		message += msgLogEnds
	}
	for _, line := range log[max(0, len(log)-tailLines):] {
		// Each is cut, so that the last, which matters most, is within the limit of a message.
		message += fmt.Sprintf(" %.140q", e.Redact(line.Output))
	}
	e.fail(r, "%s", message)
	return nil
}
