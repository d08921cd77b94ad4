package workspaces

import (
	"context"
	"fmt"
	"slices"
	"strings"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/inventory"
)

// A Report is the result of a list.
type Report struct {
	Workspaces []Row `json:"workspaces"`
	// Unowned are the objects that were made for a workspace that Coder doesn't know.
	Unowned []Unowned `json:"unowned,omitempty"`
}

// A Row describes one workspace.
type Row struct {
	ID       string `json:"id"`
	Owner    string `json:"owner"`
	Name     string `json:"name"`
	Template string `json:"template"`
	Version  string `json:"version"`
	Outdated bool   `json:"outdated"`
	// State is Coder's word, such as running.
	State string `json:"state"`
	// Problem is one word for the deepest cause that is known. It is empty if the workspace is well.
	Problem string `json:"problem,omitempty"`
	// Messages go from what Coder shows to that cause.
	Messages []string `json:"messages,omitempty"`
}

// Unowned is an object that belongs to no workspace.
type Unowned struct {
	inventory.Ref `json:",inline"`

	Message string `json:"message"`
}

// A fault is one thing that is wrong. One with no problem only adds to another, and is dropped if there is none.
type fault struct{ problem, message string }

func faultf(problem, format string, args ...any) fault {
	return fault{problem: problem, message: fmt.Sprintf(format, args...)}
}

// newReport returns the rows of some of an inventory's workspaces.
func newReport(
	ctx context.Context, t *target, found *inventory.Inventory, workspaces []*inventory.Workspace,
) (Report, error) {
	report := Report{Workspaces: []Row{}}
	mismatches := map[string][]fault{}
	for _, m := range found.Mismatches {
		if m.Workspace == nil {
			report.Unowned = append(report.Unowned, Unowned{Ref: m.Object.Ref, Message: m.String() + "."})
			continue
		}
		mismatches[m.Workspace.ID] = append(mismatches[m.Workspace.ID], fault{string(m.Problem), m.String()})
	}

	failures, err := readFailures(ctx, t, workspaces)
	if err != nil {
		return report, err
	}
	var suspects []inventory.Ref
	for _, w := range workspaces {
		if awaitsPod(w.Build) {
			suspects = append(suspects, found.Objects[w.ID]...)
		}
	}
	cluster, err := readCluster(ctx, t.kube, suspects)
	if err != nil {
		return report, err
	}

	for _, w := range workspaces {
		faults := faultsInCoder(w.Build, failures[w.ID])
		// A mismatch explains whatever its pods then do.
		if deeper := mismatches[w.ID]; len(deeper) > 0 {
			faults = append(faults, deeper...)
		} else if awaitsPod(w.Build) {
			faults = append(faults, cluster.causes(w, found.Objects[w.ID])...)
		}
		report.Workspaces = append(report.Workspaces, newRow(w, faults))
	}
	return report, nil
}

// awaitsPod reports whether a workspace is meant to run, and doesn't yet.
func awaitsPod(build inventory.Build) bool {
	return build.Transition == "start" && (!build.Succeeded() || build.AwaitsAgent())
}

// faultsInCoder returns what Coder itself shows. failure is the error of a build that has failed.
func faultsInCoder(build inventory.Build, failure string) []fault {
	noProvisioner := build.Status == "pending" && build.Provisioners != nil && build.Provisioners.Available == 0
	switch {
	case build.Failed():
		problem := problemOfRefusal(failure, provider.ReasonBuildFailed)
		return []fault{faultf(problem, msgBuildFailed, build.Transition, failure)}
	case noProvisioner:
		return []fault{{provider.ReasonNoProvisioner, msgNoProvisioner}}
	case build.Status != inventory.StatusRunning:
		return nil
	}

	var faults []fault
	for _, agent := range build.Agents() {
		switch {
		case agent.Status == "connecting":
			// Every start passes through this, so it is a problem only if Kubernetes names one.
			faults = append(faults, faultf("", msgNotConnected, agent.Name))
		case !agent.Connected():
			faults = append(faults, faultf(provider.ReasonAgentNotReady, msgNotConnected, agent.Name))
		case slices.Contains([]string{"start_error", "start_timeout"}, agent.Lifecycle):
			faults = append(faults, faultf(provider.ReasonAgentFailed, msgScriptFailed, agent.Name))
		}
	}
	return faults
}

// problemOfRefusal tells a full quota from other reasons for which an object isn't made.
func problemOfRefusal(message, otherwise string) string {
	if strings.Contains(message, "exceeded quota") {
		return problemQuota
	}
	return otherwise
}

func newRow(w *inventory.Workspace, faults []fault) Row {
	row := Row{
		ID: w.ID, Owner: w.Owner, Name: w.Name, Template: w.Template,
		Version: w.Build.Version, Outdated: w.Outdated, State: w.Build.Status,
	}
	for _, each := range faults {
		row.Messages = append(row.Messages, each.message+".")
		// Nothing is graver than a missing volume. Otherwise a later fault is a deeper one.
		if each.problem != "" && row.Problem != string(inventory.VolumeMissing) {
			row.Problem = each.problem
		}
	}
	if row.Problem == "" {
		row.Messages = nil
	}
	return row
}
