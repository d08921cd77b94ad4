package status

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// partCandidate names the part for a version of a template that has yet to go live.
const partCandidate = "Candidate"

// longRevision cuts a commit ID or a digest to the length that people compare.
var longRevision = regexp.MustCompile(`([0-9a-f]{12})[0-9a-f]+$`)

func (r *reader) templates(ctx context.Context, xr *composite) []Part {
	return templateParts(composed(ctx, r, xr, providerkind.Templates))
}

func templateParts(templates []*provider.Template) []Part {
	var parts []Part
	for _, template := range templates {
		parts = append(parts, templatePart(template))
	}
	return parts
}

// templatePart returns a template with its source, its candidate, its workspaces and its rollout, as far as it has
// them.
func templatePart(template *provider.Template) Part {
	spec := template.Spec.ForProvider
	observed := template.Status.AtProvider

	part := managedPart(provider.KindTemplate, template)
	part.Summary = commaList(cmp.Or(spec.DisplayName, spec.Name), labelled("active version", observed.ActiveVersion))
	if observed.Untested {
		part.Summary = commaList(part.Summary, "untested")
	}

	if spec.RemoteSource() != "" {
		source := conditionPart("Source", template.GetCondition(provider.ConditionSourceAvailable))
		source.Summary = describeSource(template)
		part.Parts = append(part.Parts, source)
	}
	hasCandidate := observed.PendingVersion != "" && !part.Well
	if hasCandidate {
		part.Parts = append(part.Parts, candidatePart(template, part.State))
	}
	if observed.Workspaces != nil {
		part.Parts = append(part.Parts, workspacesPart(observed.Workspaces))
	}
	if spec.MovesWorkspaces() {
		rollout := conditionPart("Rollout", template.GetCondition(provider.ConditionRolledOut))
		// There is one test workspace. Unless it tests a candidate, it rehearses the rollout.
		if !hasCandidate {
			rollout.Summary = describeTest(observed.TestWorkspace)
		}
		part.Parts = append(part.Parts, rollout)
	}
	return part
}

// candidatePart returns the version that a template is unready for, in the state of the template.
func candidatePart(template *provider.Template, state string) Part {
	observed := template.Status.AtProvider
	summary := commaList("version "+observed.PendingVersion, describeTest(observed.TestWorkspace))
	if state == provider.ReasonAwaitingApproval {
		summary = "set approvedVersion: " + observed.PendingVersion
	}
	part := Part{Name: partCandidate, Summary: summary}
	for _, result := range observed.Rehearsals {
		if result.To == observed.PendingVersion {
			part.LastEvent = safeLine(lastOf(result.Events))
			part.LastError = safeLine(lastOf(result.Log))
		}
	}
	return part.unwell(state, "")
}

func lastOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return lines[len(lines)-1]
}

func workspacesPart(counts *provider.WorkspaceCounts) Part {
	summary := fmt.Sprintf("%d current, %d outdated, %d failed", counts.Current, counts.Outdated, counts.Failed)
	part := Part{Name: "Workspaces", Summary: summary}
	switch {
	case counts.Failed > 0:
		return part.unwell("Failed", "")
	case counts.Outdated > 0:
		// Without a rollout, it is usual for workspaces to be outdated.
		return part.well("Outdated")
	}
	return part.ready()
}

// conditionPart returns a part that is in the state of one condition.
func conditionPart(name string, condition xpv2.Condition) Part {
	part := Part{Name: name}
	if condition.Status != corev1.ConditionTrue {
		return part.unwell(cmp.Or(string(condition.Reason), stateWaiting), condition.Message)
	}
	return part.ready()
}

func describeSource(template *provider.Template) string {
	spec := template.Spec.ForProvider
	details := []string{spec.RemoteSource()}
	if spec.Git != nil {
		details = append(details, spec.Git.Ref)
	}
	if source := template.Status.AtProvider.Source; source != nil {
		details = append(details, labelled("at", longRevision.ReplaceAllString(source.Revision, "$1")))
	}
	return commaList(details...)
}

func describeTest(workspace *provider.TestWorkspace) string {
	if workspace == nil {
		return ""
	}
	return commaList(labelled("from", workspace.From), fmt.Sprintf("%s test workspace %s", workspace.Step, workspace.Name))
}
