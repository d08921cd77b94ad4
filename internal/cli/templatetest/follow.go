package templatetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
)

// pollInterval is shorter than any build, so that no step is missed.
const pollInterval = 500 * time.Millisecond

// follow shows a run's steps until it has completed, and leaves run as it was last seen.
func follow(
	ctx context.Context, env *cli.Env, kube client.Reader, run *provider.TemplateTestRun, timeout time.Duration,
) error {
	start := time.Now()
	var shown string
	for {
		progress, err := poll(ctx, kube, run)
		if ctx.Err() != nil {
			return errors.New(msgInterrupted)
		}
		if err != nil || run.Status.AtProvider.CompletionTime != nil {
			return err
		}
		if progress != "" && progress != shown {
			env.Progress("%6s  %s", time.Since(start).Round(time.Second), progress)
			shown = progress
		}
		if time.Since(start) >= timeout {
			return fmt.Errorf(msgTimedOut, timeout, cmp.Or(shown, msgNoProvider))
		}
		select {
		case <-ctx.Done():
			return errors.New(msgInterrupted)
		case <-time.After(pollInterval):
		}
	}
}

// poll reads a run again, and says how far it is. It fails only if waiting longer is of no use.
func poll(ctx context.Context, kube client.Reader, run *provider.TemplateTestRun) (progress string, err error) {
	stored := reference(run)
	err = kube.Get(ctx, client.ObjectKeyFromObject(stored), stored)
	if kerrors.IsNotFound(err) || stored.GetDeletionTimestamp() != nil {
		return "", fmt.Errorf(msgDeleted, run.Name)
	}
	if kerrors.IsForbidden(err) || kerrors.IsUnauthorized(err) {
		return "", fmt.Errorf("cannot follow the test: %w", err)
	}
	var current provider.TemplateTestRun
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &current)
	}
	if err != nil {
		// An API server restarts now and then, and the test goes on meanwhile.
		return fmt.Sprintf("warning: %v", err), nil
	}
	*run = current
	if run.Status.AtProvider.CompletionTime != nil {
		return "", nil
	}
	return progressOf(run)
}

// progressOf returns the line for a run that hasn't completed, or "" between two steps.
func progressOf(run *provider.TemplateTestRun) (string, error) {
	status := run.Status.AtProvider
	ready := run.GetCondition(xpv2.TypeReady)
	switch ready.Reason {
	case "", xpv2.ReasonCreating:
		return "", nil
	case provider.ReasonImporting:
		if status.TemplateID == "" {
			return "Making a template for this test", nil
		}
		return "Importing the files as version " + status.Version, nil
	case provider.ReasonTesting:
		return describeStep(status.TestWorkspace), nil
	case provider.ReasonNoProvisioner, provider.ReasonUnreachable, provider.ReasonRateLimited, provider.ReasonFailed:
		// Each of these passes when Coder restarts.
		return "Waiting, since " + ready.Message, nil
	}
	return "", errors.New(ready.Message)
}

func describeStep(workspace *provider.TestWorkspace) string {
	if workspace == nil {
		return ""
	}
	switch workspace.Step {
	case provider.TestStepBuilding:
		return "Building a workspace on the active version, " + workspace.From
	case provider.TestStepStopping:
		return "Stopping it"
	case provider.TestStepUpdating:
		return "Updating it to the files"
	case provider.TestStepStarting:
		return "Starting a workspace on the files"
	case provider.TestStepChecking:
		return "Checking its agents and apps"
	case provider.TestStepDeleting:
		return "Deleting the workspace"
	}
	return string(workspace.Step)
}
