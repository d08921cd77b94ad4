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

const partCandidate = "Candidate"

// longRevision cuts a commit ID or a digest to the length that people compare.
var longRevision = regexp.MustCompile(`([0-9a-f]{12})[0-9a-f]+$`)

// templates returns each with its source, its candidate, its workspaces and its rollout, as far as it has them.
func (r *reader) templates(ctx context.Context, xr *composite) (parts []Part) {
	for _, t := range composed(ctx, r, xr, providerkind.Templates) {
		p, spec, at := resource(provider.KindTemplate, t), t.Spec.ForProvider, t.Status.AtProvider
		p.Summary = phrase(cmp.Or(spec.DisplayName, spec.Name), labelled("active version", at.ActiveVersion))
		if at.Untested {
			p.Summary = phrase(p.Summary, "untested")
		}
		if spec.RemoteSource() != "" {
			p.Parts = append(p.Parts, informing(t, "Source", provider.ConditionSourceAvailable, describeSource(t)))
		}
		test := describeTest(at.TestWorkspace)
		if at.PendingVersion != "" && !p.Well {
			candidate := Part{Name: partCandidate, State: p.State, Summary: phrase("version "+at.PendingVersion, test)}
			if p.State == provider.ReasonAwaitingApproval {
				candidate.Summary = "set approvedVersion: " + at.PendingVersion
			}
			p.Parts, test = append(p.Parts, candidate), ""
		}
		if at.Workspaces != nil {
			p.Parts = append(p.Parts, workspaces(at.Workspaces))
		}
		if spec.MovesWorkspaces() {
			p.Parts = append(p.Parts, informing(t, "Rollout", provider.ConditionRolledOut, test))
		}
		parts = append(parts, p)
	}
	return parts
}

func workspaces(w *provider.WorkspaceCounts) Part {
	counts := fmt.Sprintf("%d current, %d outdated, %d failed", w.Current, w.Outdated, w.Failed)
	p := Part{Name: "Workspaces", Summary: counts}.ready()
	if w.Failed > 0 {
		return p.unwell("Failed", "")
	}
	if w.Outdated > 0 { // Without a rollout that is usual.
		p.State = "Outdated"
	}
	return p
}

// informing returns the part for a condition that Ready doesn't wait for.
func informing(t *provider.Template, name string, condition xpv2.ConditionType, summary string) Part {
	p := Part{Name: name, Summary: summary}
	if c := t.GetCondition(condition); c.Status != corev1.ConditionTrue {
		return p.unwell(cmp.Or(string(c.Reason), stateWaiting), c.Message)
	}
	return p.ready()
}

func describeSource(t *provider.Template) string {
	spec := t.Spec.ForProvider
	ref := cmp.Or(spec.Git, &provider.GitSource{}).Ref
	revision := cmp.Or(t.Status.AtProvider.Source, &provider.SourceObservation{}).Revision
	return phrase(spec.RemoteSource(), ref, labelled("at", longRevision.ReplaceAllString(revision, "$1")))
}

func describeTest(w *provider.TestWorkspace) string {
	if w == nil {
		return ""
	}
	return phrase(labelled("from", w.From), fmt.Sprintf("%s test workspace %s", w.Step, w.Name))
}
