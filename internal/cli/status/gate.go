package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// contentRefused are the reasons for which Coder goes on serving, but without something that the spec asks for.
var contentRefused = []string{
	provider.ReasonInvalid, provider.ReasonImportFailed, provider.ReasonTestFailed, provider.ReasonDestroysData,
	provider.ReasonParameterRequired, provider.ReasonPolicyViolation,
}

// A gate is what a control plane's templates say to a watch. It is zero if they leave nothing to wait for. The control
// plane's own status would not do: it stays Ready through a commit, and hears of one only after the Template.
type gate struct {
	// refusal says which template's version will not go live.
	refusal error
	// awaited says what has yet to happen.
	awaited string
}

// gateOf judges all templates, or with a revision those that follow the same source as one that has it.
func gateOf(templates []*provider.Template, revision string) gate {
	if revision != "" {
		templates = followersOf(templates, revision)
		if len(templates) == 0 {
			return gate{awaited: fmt.Sprintf(msgRevisionUnread, revision)}
		}
	}

	var result gate
	for _, template := range templates {
		name := provider.KindTemplate + "/" + template.Name
		ready, ofCurrentSpec := providerkind.Ready(template)
		reason := cmp.Or(string(ready.Reason), stateWaiting)
		// Who names a revision wants it live. Otherwise a watch doesn't wait for a person.
		awaitsPerson := reason == provider.ReasonAwaitingApproval && revision == ""

		switch {
		case !ofCurrentSpec, revision != "" && !hasRevision(template, revision):
			result.awaited = fmt.Sprintf(msgTemplateIs, name, stateWaiting)
		case slices.Contains(contentRefused, reason):
			return gate{refusal: fmt.Errorf(msgVersionRefused, name, reason)}
		case ready.Status != corev1.ConditionTrue && !awaitsPerson:
			result.awaited = fmt.Sprintf(msgTemplateIs, name, safeLine(reason))
		}
	}
	return result
}

// followersOf returns the templates that have a revision, and those that will once they next read their source.
func followersOf(templates []*provider.Template, revision string) []*provider.Template {
	sources := map[string]bool{}
	for _, template := range templates {
		if hasRevision(template, revision) {
			sources[sourceOf(template)] = true
		}
	}
	followsAnother := func(template *provider.Template) bool { return !sources[sourceOf(template)] }
	return slices.DeleteFunc(slices.Clone(templates), followsAnother)
}

func sourceOf(template *provider.Template) string {
	spec := template.Spec.ForProvider
	if spec.Git != nil {
		return spec.RemoteSource() + " " + spec.Git.Ref
	}
	return spec.RemoteSource()
}

// hasRevision reports whether the commit or the digest that a template last read starts with some characters.
func hasRevision(template *provider.Template, revision string) bool {
	source := template.Status.AtProvider.Source
	return source != nil && strings.HasPrefix(hexOf(source.Revision), hexOf(revision))
}

func hexOf(revision string) string { return strings.TrimPrefix(strings.ToLower(revision), "sha256:") }
