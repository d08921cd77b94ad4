package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	kmeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/redact"
)

// A Consequence is one thing that an edit does, in words.
type Consequence struct {
	Type    Type   `json:"type"`
	Message string `json:"message"`
}

// A Type lets a script tell consequences apart.
type Type string

// The types.
const (
	Refused           Type = "Refused"
	Unknown           Type = "Unknown"
	NeedsConfirmation Type = "NeedsConfirmation"
	NotReady          Type = "NotReady"
	Upgrades          Type = "Upgrades"
	Downgrades        Type = "Downgrades"
	Restarts          Type = "Restarts"
	Stops             Type = "Stops"
	Starts            Type = "Starts"
	Publishes         Type = "Publishes"
	Moves             Type = "Moves"
	Grants            Type = "Grants"
	Revokes           Type = "Revokes"
	Deletes           Type = "Deletes"
	Keeps             Type = "Keeps"
	Adopts            Type = "Adopts"
	Creates           Type = "Creates"
	Warns             Type = "Warns"
)

func say(t Type, format string, args ...any) []Consequence {
	return []Consequence{{t, redact.Guess(fmt.Sprintf(format, args...))}}
}

// consequences lists the gravest first.
func (p pair) consequences() []Consequence {
	switch {
	case p.after == nil:
		composite := say(Deletes, msgDeletes, manifest.Name(p.before.manifest))
		return slices.Concat(composite, orphaned(p.before.objects), p.access())
	case p.after.refusal != nil:
		return say(Refused, msgRefused, strings.Join(render.Reasons(p.after.refusal), "\n"))
	case p.had().refusal != nil:
		return say(Unknown, msgUnknown, strings.Join(render.Reasons(p.before.refusal), "\n"))
	case meta.IsPaused(p.after.manifest):
		if p.before != nil && changes(p.before.manifest, p.before.manifest, p.after.manifest) == nil {
			return nil
		}
		return say(NotReady, msgPaused, meta.AnnotationKeyReconciliationPaused)
	}
	gone := manifest.Absent(p.had().objects, p.after.objects)
	pods := p.pods()
	if len(p.after.missing) > 0 {
		pods = say(NotReady, msgMissing, manifest.Name(p.after.missing[0]))
	}
	return slices.Concat(p.unmet(), pods, p.database(), p.templates(), p.access(), deleted(gone), p.created(), p.advice())
}

func retained(o *manifest.Object) bool {
	return slices.ContainsFunc(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.Kind == "Namespace" })
}

// orphaned tells the fate of objects whose composite goes. One that an edit drops is deleted even if it is retained.
func orphaned(objects []*manifest.Object) []Consequence {
	all := deleted(slices.DeleteFunc(slices.Clone(objects), retained))
	for _, o := range objects {
		if retained(o) {
			all = append(all, say(Keeps, msgKeeps, manifest.Name(o))...)
		}
	}
	return all
}

func deleted(objects []*manifest.Object) (all []Consequence) {
	for _, o := range objects {
		switch o.GetKind() {
		case "Cluster":
			all = append(say(Deletes, msgDeletesData, manifest.Name(o)), all...)
		case provider.KindUser:
			// Only the resource goes, and never the account. administrators says what becomes of the person.
		default:
			all = append(all, say(Deletes, msgDeletes, manifest.Name(o))...)
		}
	}
	return all
}

func (p pair) created() (all []Consequence) {
	if p.before == nil {
		all = say(Creates, msgCreates, manifest.Name(p.after.manifest))
	}
	for _, o := range manifest.Absent(p.after.objects, p.had().objects) {
		if p.old(o) != nil {
			all = append(all, say(Adopts, msgAdopts, manifest.Name(o))...)
		} else {
			all = append(all, say(Creates, msgCreates, manifest.Name(o))...)
		}
	}
	return all
}

// news returns the conditions that the edit leaves otherwise than they are.
func (p pair) news() []metav1.Condition {
	var before []metav1.Condition
	if xr := p.had().composite; xr != nil {
		before = manifest.Conditions(xr)
	}
	return slices.DeleteFunc(manifest.Conditions(p.after.composite), func(c metav1.Condition) bool {
		old := kmeta.FindStatusCondition(before, c.Type)
		return old != nil && old.Status == c.Status && old.Message == c.Message
	})
}

var confirmable = []platform.Reason{
	platform.ReasonDatabaseChanged, platform.ReasonDatabaseVanished, platform.ReasonUpgradeUnconfirmed,
}

// unmet returns the first condition that keeps it from Ready. Those that follow mostly repeat it.
func (p pair) unmet() []Consequence {
	if kmeta.IsStatusConditionTrue(manifest.Conditions(p.after.composite), "Ready") {
		return nil
	}
	for _, c := range p.news() {
		switch reason := platform.Reason(c.Reason); {
		case c.Status != metav1.ConditionFalse || c.Message == "" || c.Type == "Ready":
		case c.Type == string(platform.TypeBackupVerified):
		case reason == platform.ReasonSuspended || reason == platform.ReasonScaledToZero:
		// An upgrade is confirmed by its version, and a move by a code that only the real database gives.
		case slices.Contains(confirmable, reason) && p.imagined && reason != platform.ReasonUpgradeUnconfirmed:
			return say(NeedsConfirmation, msgConfirm+msgImagined, c.Message)
		case slices.Contains(confirmable, reason):
			return say(NeedsConfirmation, msgConfirm, c.Message)
		default:
			return say(NotReady, msgNotReady, c.Message)
		}
	}
	return nil
}

func (p pair) advice() []Consequence {
	c := kmeta.FindStatusCondition(p.news(), string(platform.TypeWarnings))
	if c == nil || c.Status != metav1.ConditionTrue {
		return nil
	}
	return say(Warns, msgWarns, c.Message)
}
