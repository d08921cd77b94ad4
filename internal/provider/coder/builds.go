package coder

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/coder/coder/v2/codersdk"
)

// Failed reports whether a job has failed or was cancelled.
func Failed(job codersdk.ProvisionerJob) bool {
	return job.Status == codersdk.ProvisionerJobFailed || job.Status == codersdk.ProvisionerJobCanceled
}

// Diagnostics quotes Terraform's errors from a failed job's log, since the job's own is often just an exit status.
func Diagnostics(log []codersdk.ProvisionerJobLog, job codersdk.ProvisionerJob) string {
	var parts []string
	for _, line := range log {
		if line.Level == codersdk.LogLevelError {
			parts = append(parts, strings.Fields(line.Output)...)
		}
	}
	return strings.Join(append(parts, cmp.Or(job.Error, "it was cancelled")), " ")
}

// Agents returns the agents of a build. It leaves out those of dev containers, which come and go as the owner likes.
func Agents(b codersdk.WorkspaceBuild) (agents []codersdk.WorkspaceAgent) {
	for _, resource := range b.Resources {
		for _, a := range resource.Agents {
			if !a.ParentID.Valid {
				agents = append(agents, a)
			}
		}
	}
	return agents
}

// ScriptFailed reports whether a startup script of an agent has failed or timed out.
func ScriptFailed(a codersdk.WorkspaceAgent) bool {
	return a.LifecycleState == codersdk.WorkspaceAgentLifecycleStartError ||
		a.LifecycleState == codersdk.WorkspaceAgentLifecycleStartTimeout
}

// WhyAgentNotReady says what keeps an agent from being of use, or returns "". Coder's own verdict, health.healthy,
// won't do, since it is true of an agent that has yet to connect.
func WhyAgentNotReady(a codersdk.WorkspaceAgent) string {
	switch {
	case a.Status != codersdk.WorkspaceAgentConnected:
		return fmt.Sprintf("agent %q hasn't connected", a.Name)
	case a.LifecycleState != codersdk.WorkspaceAgentLifecycleReady:
		return fmt.Sprintf("the startup scripts of agent %q haven't ended", a.Name)
	}
	for _, app := range a.Apps {
		if app.Health != codersdk.WorkspaceAppHealthHealthy && app.Health != codersdk.WorkspaceAppHealthDisabled {
			return fmt.Sprintf("app %q of agent %q isn't healthy", app.Slug, a.Name)
		}
	}
	return ""
}

// WasDeleted tells a workspace that Coder knows to be deleted from one that it doesn't know. Both are NotFound.
func WasDeleted(err error) bool {
	e, ok := errors.AsType[*codersdk.Error](err)
	return ok && e.StatusCode() == http.StatusGone
}

// JustDeleted reports whether a workspace's last build has deleted it. Coder reads a workspace before its builds, so
// it may still show one that went in between.
func JustDeleted(last codersdk.WorkspaceBuild) bool {
	return last.Transition == codersdk.WorkspaceTransitionDelete && last.Job.Status == codersdk.ProvisionerJobSucceeded
}

// MissingExternalAuth returns the IDs of the external auth providers for whose sake Coder refused to create a
// workspace. For any other error it returns none.
func MissingExternalAuth(err error) (providers []string) {
	refusal, ok := errors.AsType[*codersdk.Error](err)
	if !ok || refusal.StatusCode() != http.StatusForbidden {
		return nil
	}
	for _, v := range refusal.Validations {
		if v.Field == "external_auth" {
			providers = append(providers, v.Detail)
		}
	}
	return providers
}
