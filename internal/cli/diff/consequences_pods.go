package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"golang.org/x/mod/semver"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/names"
)

// pods says what happens to the pods of the Deployment.
func (p pair) pods() []Consequence {
	i := slices.IndexFunc(p.after.objects, func(o *manifest.Object) bool {
		return xcrd.GetCompositionResourceName(o) == coderpod.DeploymentKey
	})
	if i < 0 || p.old(p.after.objects[i]) == nil {
		return nil
	}
	o := p.after.objects[i]
	old, next := decoded[appsv1.Deployment](p.old(o)), decoded[appsv1.Deployment](o)
	who, server := "the provisioner", strings.Contains(p.after.manifest.GetKind(), platform.KindControlPlane)
	if server {
		who = "Coder"
	} else if strings.Contains(p.after.manifest.GetKind(), platform.KindWorkspaceProxy) {
		who = "the proxy"
	}

	// With no number the Deployment keeps its autoscaler's, unless that was ours: the API server then makes it 1.
	var scales []Consequence
	released := slices.ContainsFunc(p.changes(o), func(f Field) bool { return f.Path == "spec.replicas" && f.New == nil })
	if had := ptr.Deref(old.Spec.Replicas, 1); released && had > 1 {
		scales = say(Warns, msgAutoscaled, who, had)
	} else if !released {
		next.Spec.Replicas = cmp.Or(next.Spec.Replicas, old.Spec.Replicas)
	}

	all := p.version(who, server, image(old), image(next))
	template := slices.DeleteFunc(p.changes(o), func(f Field) bool { return !strings.HasPrefix(f.Path, "spec.template.") })
	how := msgRolls
	moves := annotation.Database.Read(&old.Spec.Template) != annotation.Database.Read(&next.Spec.Template)
	if next.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType || server && (all != nil || moves) {
		how = msgRecreates
	}
	if !slices.ContainsFunc(template, func(f Field) bool { return !remembered.MatchString(f.Path) }) &&
		annotation.SecretsHash.Read(&old.Spec.Template) != annotation.SecretsHash.Read(&next.Spec.Template) {
		how += msgForSecret
	}
	if rollingOut := old.Status.ReadyReplicas > 0 && old.Status.Replicas > old.Status.UpdatedReplicas; rollingOut {
		how += msgUnlessUndone
	}
	switch was, is := runs(old), runs(next); {
	case was && !is:
		return say(Stops, msgStops, who)
	case !was && is:
		return append(all, say(Starts, msgStarts, who)...)
	case is && len(template) > 0:
		return slices.Concat(all, say(Restarts, how, who), scales)
	}
	return scales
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

func image(d *appsv1.Deployment) string {
	return cmp.Or(annotation.Image.Read(&d.Spec.Template), coderpod.Container(&d.Spec.Template).Image)
}

// runs is true of a Deployment that was paused after its start too.
func runs(d *appsv1.Deployment) bool {
	return ptr.Deref(d.Spec.Replicas, 1) > 0 && (!d.Spec.Paused || d.Status.Replicas > 0)
}
