package workspaces

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/inventory"
)

const (
	pollInterval = 500 * time.Millisecond
	// exitUnrepaired says that some mismatch is left, or that a namespace could not be compared.
	exitUnrepaired = cli.ExitCode(1)
)

func (c *RepairCmd) repair(ctx context.Context, env *cli.Env, t *target) error {
	found, shown, err := c.plan(ctx, t)
	if err != nil {
		return err
	}
	warnOfGaps(env, found)
	if len(found.Mismatches) == 0 && len(found.OutOfReach) > 0 {
		return exitUnrepaired
	}
	if len(found.Mismatches) == 0 {
		fmt.Fprintln(env.Out, msgAllMatch)
		return nil
	}
	printPlan(env, t, shown)
	if len(shown.steps) == 0 {
		return exitUnrepaired
	}

	if !c.Yes {
		if !confirm(ctx, env) {
			env.Progress(msgDeclined)
			return exitUnrepaired
		}
		// The answer may have taken long, and holds only for what was shown.
		_, current, err := c.plan(ctx, t)
		if err != nil {
			return err
		}
		if !current.sameSteps(shown) {
			return errors.New(msgChanged)
		}
	}

	if err := c.takeSteps(ctx, env, t, shown.steps); err != nil {
		return err
	}
	if len(shown.left) > 0 {
		env.Progress(msgSomeLeft)
	}
	if len(shown.left) > 0 || len(found.OutOfReach) > 0 {
		return exitUnrepaired
	}
	return nil
}

// plan reads every state, since a deletion must not rest on labels.
func (c *RepairCmd) plan(ctx context.Context, t *target) (*inventory.Inventory, plan, error) {
	request := t.request()
	request.EveryState = true
	found, err := inventory.Take(ctx, request)
	if err != nil {
		return nil, plan{}, err
	}
	p, err := newPlan(found, consent{delete: c.DeleteVolume, empty: c.EmptyVolume})
	return found, p, err
}

func printPlan(env *cli.Env, t *target, p plan) {
	fmt.Fprintf(env.Out, "The records of the control plane %s/%s differ from the cluster.\n", t.reach.Home, t.name)
	var steps []string
	for i, s := range p.steps {
		steps = append(steps, fmt.Sprintf("%d. %s.", i+1, s))
	}
	printParagraph(env, "Steps", steps)
	printParagraph(env, "Left as it is", p.left)
}

// confirm takes anything but yes for a no, and so also the end of the input and Ctrl-C.
func confirm(ctx context.Context, env *cli.Env) bool {
	env.Progress("\n%s", msgAsk)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(env.In).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case word := <-answer:
		return strings.EqualFold(word, "yes")
	case <-ctx.Done():
		return false
	}
}

// takeSteps takes those of one action side by side, since each waits for a pod to end or for Terraform. A step that
// fails holds up only the later steps of its own workspace.
func (c *RepairCmd) takeSteps(ctx context.Context, env *cli.Env, t *target, steps []step) error {
	var failures []error
	failed := map[string]bool{}
	for _, current := range []action{deleteWorkload, deleteVolume, rebuild} {
		var due []step
		for _, s := range steps {
			if s.action == current && !failed[s.mismatch.Whose()] {
				due = append(due, s)
			}
		}
		if len(due) > 0 {
			env.Progress(progressMessages[current], len(due))
		}
		// A step's error is its result, so that it doesn't end the others.
		results, _ := inventory.InParallel(ctx, due, func(ctx context.Context, s step) (error, error) {
			ctx, cancel := context.WithTimeout(ctx, c.Timeout)
			defer cancel()
			return s.take(ctx, t), nil
		})
		for i, s := range due {
			if results[i] != nil {
				failed[s.mismatch.Whose()] = true
				failures = append(failures, fmt.Errorf("%s: %w", s, results[i]))
			}
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("some steps have failed:\n%w", errors.Join(failures...))
	}
	env.Progress("All steps are taken.")
	return nil
}

var progressMessages = map[action]string{
	deleteWorkload: "Deleting workloads (%d), and waiting for their pods to end.",
	deleteVolume:   "Deleting volumes (%d).",
	rebuild:        "Building workspaces (%d).",
}

func (s step) take(ctx context.Context, t *target) error {
	if s.action == rebuild {
		return repeatBuild(ctx, t.coder, s.mismatch.Workspace)
	}
	return deleteObject(ctx, t.kube, s.mismatch.Object)
}

// deleteObject deletes that very object, and no later one of its name. It waits until its pods have gone too.
func deleteObject(ctx context.Context, kube client.Client, object inventory.Object) error {
	onlyThisOne := client.Preconditions{UID: &object.UID}
	err := kube.Delete(ctx, object.Metadata(), onlyThisOne, client.PropagationPolicy(metav1.DeletePropagationForeground))
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	return await(ctx, func(ctx context.Context) (bool, error) {
		current := object.Metadata()
		err := kube.Get(ctx, object.Key(), current)
		if kerrors.IsNotFound(err) {
			return true, nil
		}
		return err == nil && current.UID != object.UID, err
	})
}

// repeatBuild has Terraform make the cluster match a workspace's state again, and waits for that.
func repeatBuild(ctx context.Context, api *coder, w *inventory.Workspace) error {
	// To repeat a stop would end the work of an owner who has started the workspace since.
	current, err := inventory.Get[inventory.Workspace](ctx, api, workspacePath(w.ID))
	if err != nil {
		return err
	}
	if current.Build.ID != w.Build.ID {
		return errors.New(msgOvertaken)
	}
	build, err := api.build(ctx, w.ID, w.Build.Transition)
	if err != nil {
		return err
	}
	path := buildPath(build.ID)
	return await(ctx, func(ctx context.Context) (bool, error) {
		build, err := inventory.Get[inventory.Build](ctx, api, path)
		if build.Failed() {
			return false, errors.New(msgRebuildFailed)
		}
		return build.Ended(), err
	})
}

func await(ctx context.Context, done wait.ConditionWithContextFunc) error {
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, done)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && err != nil {
		return errors.New(msgTimedOut)
	}
	return err
}
