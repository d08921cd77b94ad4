package diff

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"golang.org/x/mod/semver"
	appsv1 "k8s.io/api/apps/v1"
	kmeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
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
	NeedsConfirmation Type = "NeedsConfirmation"
	NotReady          Type = "NotReady"
	Upgrades          Type = "Upgrades"
	Downgrades        Type = "Downgrades"
	Restarts          Type = "Restarts"
	Stops             Type = "Stops"
	Starts            Type = "Starts"
	Deletes           Type = "Deletes"
	Keeps             Type = "Keeps"
	Adopts            Type = "Adopts"
	Creates           Type = "Creates"
	Warns             Type = "Warns"
)

func say(t Type, format string, args ...any) []Consequence {
	return []Consequence{{t, mask(fmt.Sprintf(format, args...))}}
}

// consequences lists the gravest first.
func (p pair) consequences() []Consequence {
	switch {
	case p.refusal != nil:
		return say(Refused, msgRefused, strings.Join(render.Reasons(p.refusal), "\n"))
	case p.after == nil:
		return slices.Concat(say(Deletes, msgDeletes, manifest.Name(p.before.manifest)), deleted(p.before.objects))
	case meta.IsPaused(p.after.manifest):
		if p.before != nil && changes(p.before.manifest, p.before.manifest, p.after.manifest) == nil {
			return nil
		}
		return say(NotReady, msgPaused, meta.AnnotationKeyReconciliationPaused)
	}
	gone := manifest.Absent(p.had().objects, p.after.objects)
	return slices.Concat(p.unmet(), p.pods(), p.database(), deleted(gone), p.created(), p.advice())
}

func deleted(objects []*manifest.Object) []Consequence {
	var deletes, keeps []Consequence
	retains := func(r metav1.OwnerReference) bool { return r.Kind == "Namespace" }
	for _, o := range objects {
		switch {
		case slices.ContainsFunc(o.GetOwnerReferences(), retains):
			keeps = append(keeps, say(Keeps, msgKeeps, manifest.Name(o))...)
		case o.GetKind() == "Cluster":
			deletes = append(say(Deletes, msgDeletesData, manifest.Name(o)), deletes...)
		default:
			deletes = append(deletes, say(Deletes, msgDeletes, manifest.Name(o))...)
		}
	}
	return append(deletes, keeps...)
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
		case reason == platform.ReasonSuspended || reason == platform.ReasonScaledToZero:
		case slices.Contains(confirmable, reason) && p.imagined:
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

// pods says what happens to the pods of the Deployment.
func (p pair) pods() []Consequence {
	i := slices.IndexFunc(p.after.objects, func(o *manifest.Object) bool {
		return xcrd.GetCompositionResourceName(o) == workload.Key
	})
	if i < 0 || p.old(p.after.objects[i]) == nil {
		return nil
	}
	o := p.after.objects[i]
	old, next := deployment(p.old(o)), deployment(o)
	who, server := "the provisioner", strings.Contains(p.after.manifest.GetKind(), platform.KindControlPlane)
	if server {
		who = "Coder"
	} else if strings.Contains(p.after.manifest.GetKind(), platform.KindWorkspaceProxy) {
		who = "the proxy"
	}

	all := p.version(who, server, image(old), image(next))
	template := slices.DeleteFunc(p.changes(o), func(f Field) bool { return !strings.HasPrefix(f.Path, "spec.template.") })
	how := msgRolls
	if next.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType || server && all != nil {
		how = msgRecreates
	} else if server && p.imagined && ptr.Deref(next.Spec.Replicas, 1) == 1 {
		how = msgMayRecreate
	}
	if !slices.ContainsFunc(template, func(f Field) bool { return !remembered.MatchString(f.Path) }) &&
		annotation.SecretsHash.Read(&old.Spec.Template) != annotation.SecretsHash.Read(&next.Spec.Template) {
		how += msgForSecret
	}
	switch was, is := runs(old), runs(next); {
	case was && !is:
		return say(Stops, msgStops, who)
	case !was && is:
		return append(all, say(Starts, msgStarts, who)...)
	case is && len(template) > 0:
		return append(all, say(Restarts, how, who)...)
	}
	return nil
}

func (p pair) version(who string, server bool, oldImage, newImage string) []Consequence {
	from, to := names.CoderVersion(oldImage), names.CoderVersion(newImage)
	if oldImage == newImage || from == to && to != "" {
		return nil
	}
	t, words := Upgrades, msgUpgrades
	if from != "" && to != "" && semver.Compare(to, from) < 0 {
		t, words = Downgrades, msgDowngrades
	}
	isBackup := func(o *manifest.Object) bool { return o.GetKind() == "Backup" }
	if server && slices.ContainsFunc(manifest.Absent(p.after.objects, p.had().objects), isBackup) {
		words += msgBacksUp
	} else if server {
		words += msgNoBackup
	}
	return say(t, words, who, cmp.Or(from, oldImage), cmp.Or(to, newImage))
}

func deployment(o *manifest.Object) *appsv1.Deployment {
	d := &appsv1.Deployment{}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, d) // The function has read it as one.
	return d
}

func image(d *appsv1.Deployment) string {
	return cmp.Or(annotation.Image.Read(&d.Spec.Template), workload.CoderContainer(&d.Spec.Template).Image)
}

// runs is true of a Deployment that was paused after its start too.
func runs(d *appsv1.Deployment) bool {
	return ptr.Deref(d.Spec.Replicas, 1) > 0 && (!d.Spec.Paused || d.Status.Replicas > 0)
}

// restartsDatabase finds the fields of a Cluster that CloudNativePG replaces its pods for.
var restartsDatabase = regexp.MustCompile(`^spec\.(imageName$|resources\.|plugins\[)`)

const pathHibernation = "metadata.annotations[cnpg.io/hibernation]"

func (p pair) database() []Consequence {
	for _, o := range p.after.objects {
		if o.GetKind() != "Cluster" {
			continue
		}
		for _, f := range p.changes(o) {
			switch {
			case f.Path == pathHibernation && f.New == "on":
				return say(Stops, msgStops, "the database")
			case f.Path == pathHibernation && f.Old == "on":
				return say(Starts, msgStarts, "the database")
			case restartsDatabase.MatchString(f.Path):
				return say(Restarts, msgRestartsDatabase)
			}
		}
	}
	return nil
}
