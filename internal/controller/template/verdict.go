package template

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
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
	switch lost := destroyed(log, e.spec.Test.AllowReplace); {
	case len(lost) > 0:
		e.refuse(r, v1alpha1.ReasonDestroysData, msgDestroysData, r.from.name, strings.Join(lost, ", "))
	case b.Job.CanceledAt != nil:
		e.refuse(r, v1alpha1.ReasonTestFailed, msgBuildTimeout, b.Transition, e.timeout(), coder.Diagnostics(log, b.Job))
	case coder.Failed(b.Job):
		e.refuse(r, v1alpha1.ReasonTestFailed, msgBuildFailed, b.Transition, coder.Diagnostics(log, b.Job))
	case r.from.id != uuid.Nil && !showsPlan(log):
		e.refuse(r, v1alpha1.ReasonTestFailed, msgLogIncomplete)
	default:
		return true, nil
	}
	return false, nil
}

var (
	// The plan is read from the log, since Coder has timings only for a build that succeeded.
	plannedLoss = regexp.MustCompile(`^(\S.*): Plan to (?:delete|replace)$`)
	planSummary = regexp.MustCompile(`^Plan: .*?(\d+) to destroy`)
	// Coder's own resources hold no data, and most edits replace some.
	codersOwn = regexp.MustCompile(`^(module\.[\w-]+(\[[^\]]*\])?\.)*coder_\w+\.`)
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

// destroyed lists what a build of a stopped workspace planned to delete or replace. All that such a workspace has is
// what survives a stop.
func destroyed(log []codersdk.ProvisionerJobLog, allowed []string) (addresses []string) {
	for _, line := range log {
		m := plannedLoss.FindStringSubmatch(line.Output)
		if m == nil || codersOwn.MatchString(m[1]) {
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

// judgeStart waits for the agents and apps of the last build.
func (e *external) judgeStart(ctx context.Context, r *rehearsal) error {
	b := e.workspace.LatestBuild
	var agents []codersdk.WorkspaceAgent
	for _, resource := range b.Resources {
		agents = append(agents, resource.Agents...)
	}
	// Coder's own verdict, health.healthy, is true of an agent that has yet to connect.
	culprit := slices.IndexFunc(agents, coder.ScriptFailed)
	if culprit < 0 {
		culprit = slices.IndexFunc(agents, func(a codersdk.WorkspaceAgent) bool { return coder.Lack(a) != "" })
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
	result := v1alpha1.Rehearsal{Reason: v1alpha1.ReasonPassed}
	if r.from.id != uuid.Nil {
		required, err := e.requiredParameters(ctx, r.from, r.to)
		if err != nil {
			return err
		}
		result.RequiredParameters = required
	}
	e.conclude(r, result)
	return nil
}

func (e *external) refuseAgent(ctx context.Context, r *rehearsal, a codersdk.WorkspaceAgent) error {
	log, err := e.Coder.AgentLog(ctx, a.ID)
	if err != nil {
		return reconciler.Wrap(err, "read the agent's log")
	}
	message := fmt.Sprintf(msgAgentTimeout, e.timeout(), coder.Lack(a))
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
	e.refuse(r, v1alpha1.ReasonTestFailed, "%s", message)
	return nil
}
