package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The pause after a failed build doubles from the first to the longest.
const (
	firstPause   = 30 * time.Second
	longestPause = time.Hour
)

const (
	start   = codersdk.WorkspaceTransitionStart
	stop    = codersdk.WorkspaceTransitionStop
	destroy = codersdk.WorkspaceTransitionDelete
)

// planBuild plans the one build that gives Coder all that is due, or says how the workspace is. It goes by the last
// build, which shows what was asked for as soon as Coder has taken it, so a lost reply makes no second one.
func (e *external) planBuild(ctx context.Context, d edits) error {
	b := e.workspace.LatestBuild
	to, turns := e.transition(d)
	pin := e.spec.TemplateVersion
	moves := pin != "" && d.due(v1alpha1.FieldTemplateVersion, "", pin,
		pin == b.TemplateVersionName || strings.EqualFold(pin, b.TemplateVersionID.String()))
	parameters, unknown, err := e.dueParameters(ctx, d)
	if err != nil {
		return err
	}
	if !moves {
		e.status.PendingUpdate = nil
	}
	var target uuid.UUID
	var held *reconciler.Problem
	if moves && !b.Job.Status.Active() {
		target, held, err = e.planMove(ctx)
		if err != nil {
			return err
		}
	}
	if held != nil {
		// A start or a stop doesn't wait. The parameters do, since they may be meant for the new version.
		moves, target, parameters, unknown = false, uuid.Nil, nil, nil
	}

	// Coder drops a parameter that the version lacks, so a build for that alone would be repeated for ever.
	changes := turns || moves || len(parameters) > len(unknown)
	retries := e.asked(b) && b.Job.Status == codersdk.ProvisionerJobFailed
	wanted := (changes || retries) && to != destroy
	e.closeRequest(wanted)
	if wanted && !b.Job.Status.Active() && !e.pauses(to) {
		req := codersdk.CreateWorkspaceBuildRequest{
			Transition: to, TemplateVersionID: cmp.Or(target, e.followedVersion()), RichParameterValues: values(parameters),
		}
		e.steps = append(e.steps, func(ctx context.Context) error { return e.build(ctx, req) })
		return nil
	}
	if held != nil {
		e.Waiting = held
		return nil //nolint:nilerr // A move that is held is a reason to wait, and no failure of this call.
	}
	if len(unknown) > 0 && succeeded(b) {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgUnknownParameters, b.TemplateVersionName, unknown)
		return nil
	}
	return e.judge(ctx, wanted)
}

// closeRequest forgets one that has succeeded, that someone else's build has followed, or that came to nothing and is
// no longer wanted.
func (e *external) closeRequest(wanted bool) {
	b, last := e.workspace.LatestBuild, e.memory.Asked.Last
	if b.BuildNumber > last || (b.BuildNumber == last && succeeded(b)) || (b.BuildNumber < last && !wanted) {
		e.memory.Asked = request{}
	}
}

func succeeded(b codersdk.WorkspaceBuild) bool {
	return b.Job.Status == codersdk.ProvisionerJobSucceeded
}

// asked reports whether a build is one that we asked for.
func (e *external) asked(b codersdk.WorkspaceBuild) bool {
	return e.memory.Asked.First <= b.BuildNumber && b.BuildNumber <= e.memory.Asked.Last
}

// transition returns that of the next build, and whether running calls for one. If not, the workspace stays as it is.
func (e *external) transition(d edits) (to codersdk.WorkspaceTransition, due bool) {
	b := e.workspace.LatestBuild
	if e.spec.Running == nil {
		return b.Transition, false
	}
	if to = stop; *e.spec.Running {
		to = start
	}
	holds := b.Transition == to && !coder.Failed(b.Job)
	if !e.enforces(v1alpha1.FieldRunning) {
		// Our build counts though it failed, or someone else's followed it before we looked.
		overtaken := e.memory.Asked.Key == e.key(to) && b.BuildNumber > e.memory.Asked.Last
		holds = holds || overtaken || (b.Transition == to && e.asked(b))
	}
	if d.due(v1alpha1.FieldRunning, "", to, holds) {
		return to, true
	}
	return b.Transition, false
}

// dueParameters returns the values to send, and the names of those among them that the last build lacks.
func (e *external) dueParameters(ctx context.Context, d edits) (due map[string]string, unknown []string, err error) {
	// At rest nothing would be due even if Coder held no value, and it isn't asked.
	due = maps.Clone(e.spec.Parameters)
	maps.DeleteFunc(due, func(name, value string) bool { return !d.due(v1alpha1.FieldParameters, name, value, false) })
	if len(due) == 0 {
		return nil, nil, nil
	}
	held, err := e.Coder.WorkspaceBuildParameters(ctx, e.workspace.LatestBuild.ID)
	if err != nil {
		return nil, nil, reconciler.Wrap(err, "get the workspace's parameters")
	}
	for _, p := range values(due) {
		if !d.due(v1alpha1.FieldParameters, p.Name, p.Value, slices.Contains(held, p)) {
			delete(due, p.Name)
		}
		if !slices.ContainsFunc(held, func(h codersdk.WorkspaceBuildParameter) bool { return h.Name == p.Name }) {
			unknown = append(unknown, p.Name)
		}
	}
	return due, unknown, nil
}

func values(parameters map[string]string) (all []codersdk.WorkspaceBuildParameter) {
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		all = append(all, codersdk.WorkspaceBuildParameter{Name: name, Value: parameters[name]})
	}
	return all
}

// key stands for what a build would ask. When it changes, a failure is no reason to wait.
func (e *external) key(to codersdk.WorkspaceTransition) string {
	return hash(to, e.spec.TemplateVersion, values(e.spec.Parameters), e.followedVersion())
}

// followedVersion is the active one for a workspace that has never been built, which has no data to lose and may need
// a corrected template. For any other it is nil, which keeps the last build's.
func (e *external) followedVersion() uuid.UUID {
	if e.memory.Asked.Unbuilt && e.spec.TemplateVersion == "" {
		return e.workspace.TemplateActiveVersionID
	}
	return uuid.Nil
}

// pauses reports whether the same build has failed too recently to be tried again.
func (e *external) pauses(to codersdk.WorkspaceTransition) bool {
	b, asked := e.workspace.LatestBuild, e.memory.Asked
	if !coder.Failed(b.Job) || !e.asked(b) || asked.Key != e.key(to) || b.BuildNumber < asked.Since {
		return false
	}
	pause := min(firstPause<<min(b.BuildNumber-asked.Since, 10), longestPause)
	until := cmp.Or(b.Job.CompletedAt, &b.CreatedAt).Add(pause)
	if until.After(e.Now) {
		e.RequeueAt = until
	}
	return until.After(e.Now)
}

// build stores the request and then makes it.
func (e *external) build(ctx context.Context, req codersdk.CreateWorkspaceBuildRequest) error {
	asked, next := &e.memory.Asked, e.workspace.LatestBuild.BuildNumber+1
	if !e.asked(e.workspace.LatestBuild) {
		asked.First = next
	}
	if key := e.key(req.Transition); asked.Key != key {
		asked.Key, asked.Since = key, next
	}
	asked.Last = next
	if err := e.remember(ctx); err != nil {
		return err
	}
	_, err := e.Coder.CreateWorkspaceBuild(ctx, e.workspace.ID, req)
	if coder.Is(err, coder.Conflict) { // Another build has just begun, and the next reconcile sees it.
		return nil
	}
	return reconciler.Wrap(err, string(req.Transition)+" the workspace")
}
