package diff

import (
	"regexp"
	"slices"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// makesVersion finds the fields of a Template that its versions are made from.
var makesVersion = regexp.MustCompile(
	`^spec\.forProvider\.((files|configMapRef|variables|provisionerTags)\b|(git|oci)($|\.(url|ref|image|path)$))`)

func (p pair) templates() (all []Consequence) {
	for _, o := range p.after.objects {
		if o.GetKind() != provider.KindTemplate || p.old(o) == nil {
			continue
		}
		var old, next provider.Template
		if manifest.Decode(p.old(o), &old) != nil || manifest.Decode(o, &next) != nil {
			continue // A newer provider may have written its status.
		}
		edited := slices.ContainsFunc(p.changes(o), func(f Field) bool { return makesVersion.MatchString(f.Path) })
		all = append(all, template(old.Spec.ForProvider, next.Spec.ForProvider, edited)...)
	}
	return all
}

func template(old, next provider.TemplateParameters, edited bool) (all []Consequence) {
	manual := next.Promotion == provider.PromotionManual
	switch {
	case edited && manual && next.Test != nil:
		all = say(Publishes, msgNewVersion+msgTestedAndHeld, next.Name)
	case edited && manual:
		all = say(Publishes, msgNewVersion+msgHeld, next.Name)
	case edited && next.Test != nil:
		all = say(Publishes, msgNewVersion+msgTested, next.Name)
	case edited:
		all = say(Publishes, msgNewVersion+msgUntested, next.Name)
	case manual && next.ApprovedVersion != "" && next.ApprovedVersion != old.ApprovedVersion:
		all = say(Publishes, msgApproves, next.ApprovedVersion, next.Name)
	case !manual && old.Promotion == provider.PromotionManual:
		all = say(Publishes, msgApprovesAll, next.Name)
	}
	if old.Test != nil && next.Test == nil {
		all = append(all, say(Publishes, msgStopsTesting, next.Name)...)
	}
	if next.MovesWorkspaces() && (all != nil || !old.MovesWorkspaces()) {
		all = append(all, say(Moves, msgMoves, next.Name)...)
	}
	return all
}
