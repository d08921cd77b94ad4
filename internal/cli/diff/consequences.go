package diff

import (
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/converge"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/function"
)

// consequences lists the gravest first, so the cluster's refusals come before the rest, and its warnings after.
func (p pair) consequences() []edit.Consequence {
	var obstacles, warnings []edit.Consequence
	for _, answer := range p.answers {
		if answer.Type == edit.Warns {
			warnings = append(warnings, answer)
		} else {
			obstacles = append(obstacles, answer)
		}
	}
	return slices.Concat(obstacles, p.ownConsequences(), warnings)
}

// ownConsequences are the function's, unless it never gets to carry the edit out.
func (p pair) ownConsequences() []edit.Consequence {
	switch {
	case !p.after.exists():
		return function.Consequences(p.question()).All()
	case p.after.refusal != nil:
		return []edit.Consequence{edit.Refused.Saying(msgRefused, reasons(p.after.refusal))}
	case p.before.refusal != nil:
		return []edit.Consequence{edit.Unknown.Saying(msgUnknown, reasons(p.before.refusal))}
	case meta.IsPaused(p.after.manifest):
		if unedited := p.before.exists() && len(p.manifestChanges()) == 0; unedited {
			return nil
		}
		return []edit.Consequence{edit.NotReady.Saying(msgPaused, meta.AnnotationKeyReconciliationPaused)}
	}

	// The function takes the render's cluster for real. Only the command knows what that has made up.
	consequences := function.Consequences(p.question())
	if len(p.after.missing) > 0 {
		// The pods have started only on a placeholder.
		consequences.Pods = []edit.Consequence{edit.NotReady.Saying(msgMissing, manifest.Name(p.after.missing[0]))}
	}
	if p.presumesOwner() {
		consequences.Access = append(consequences.Access, edit.Warns.Saying("%s", converge.OwnerPresumed))
	}
	return consequences.All()
}

// question describes the edit to the function.
func (p pair) question() edit.Edit {
	after := edit.State{Manifest: p.after.manifest, Composite: p.after.composite}
	var unowned []*manifest.Object
	for _, wanted := range p.after.objects {
		after.Objects = append(after.Objects, applied(p.stored(wanted), wanted, p.changes(wanted)))
		if existing := p.unowned.Find(wanted); existing != nil {
			unowned = append(unowned, existing)
		}
	}
	return edit.Edit{
		Before:        edit.State{Manifest: p.before.manifest, Composite: p.before.composite, Objects: p.before.objects},
		After:         after,
		Unowned:       unowned,
		Passes:        p.passes,
		MadeUpCluster: p.madeUpCluster,
		Now:           time.Now(),
	}
}

// presumesOwner reports whether the edit has a FirstUser ask Coder for its owner. A render answers that there is one.
func (p pair) presumesOwner() bool {
	created := manifest.Absent(p.after.objects, p.before.objects)
	return slices.ContainsFunc(created, func(obj *manifest.Object) bool { return obj.GetKind() == provider.KindFirstUser })
}

func reasons(refusal error) string { return strings.Join(render.Reasons(refusal), "\n") }
