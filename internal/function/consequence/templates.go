package consequence

import (
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/edit"
)

// templates says which get a new version, and what stands between that and people's workspaces.
func templates(e edit.Edit) []edit.Consequence {
	var all []edit.Consequence
	for _, template := range changes[provider.Template](e, provider.KindTemplate) {
		all = append(all, ofTemplate(template.before.Spec.ForProvider, template.after.Spec.ForProvider)...)
	}
	return all
}

func ofTemplate(before, after provider.TemplateParameters) []edit.Consequence {
	var all []edit.Consequence

	approves := after.ApprovedVersion != "" && after.ApprovedVersion != before.ApprovedVersion
	switch {
	case differ(contentOf(before), contentOf(after)):
		all = append(all, edit.Publishes.Saying(msgNewVersion+wayToGoLive(after), after.Name))
	case approves:
		all = append(all, edit.Publishes.Saying(msgApproves, after.ApprovedVersion, after.Name))
	case needsApproval(before) && !needsApproval(after):
		all = append(all, edit.Publishes.Saying(msgApprovesAll, after.Name))
	}

	switch {
	case after.SkipRehearsal && !before.SkipRehearsal:
		all = append(all, edit.Publishes.Saying(msgStopsRehearsing, after.Name))
	case before.Test != nil && after.Test == nil:
		all = append(all, edit.Publishes.Saying(msgStopsTesting, after.Name))
	}

	// Workspaces follow whatever may go live. When their rollout is turned on, some may be outdated already.
	mayGoLive := len(all) > 0
	if after.MovesWorkspaces() && (mayGoLive || !before.MovesWorkspaces()) {
		all = append(all, edit.Moves.Saying(msgMoves, after.Name))
	}
	return all
}

// contentOf returns only the fields that a template's versions are made from. The credentials of a source, and how
// often it is polled, are not among them.
func contentOf(template provider.TemplateParameters) provider.TemplateParameters {
	content := provider.TemplateParameters{
		Files:           template.Files,
		ConfigMapRef:    template.ConfigMapRef,
		Variables:       template.Variables,
		ProvisionerTags: template.ProvisionerTags,
	}
	if git := template.Git; git != nil {
		content.Git = &provider.GitSource{URL: git.URL, Ref: git.Ref, Path: git.Path}
	}
	if oci := template.OCI; oci != nil {
		content.OCI = &provider.OCISource{Image: oci.Image, Path: oci.Path}
	}
	return content
}

func needsApproval(template provider.TemplateParameters) bool {
	return template.Promotion == provider.PromotionManual
}

// wayToGoLive returns the sentence that says what a new version must pass.
func wayToGoLive(template provider.TemplateParameters) string {
	held := needsApproval(template)
	switch {
	case template.Test != nil && held:
		return msgTestedAndHeld
	case template.Test != nil:
		return msgTested
	case template.SkipRehearsal && held:
		return msgHeld
	case template.SkipRehearsal:
		return msgUntested
	case held:
		return msgRehearsedAndHeld
	}
	return msgRehearsed
}
