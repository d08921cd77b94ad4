package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/k8s"
)

const (
	envMetricsEnable  = "CODER_PROMETHEUS_ENABLE"
	envMetricsAddress = "CODER_PROMETHEUS_ADDRESS"
)

// A wantedTemplate is the pod template that the spec asks for.
type wantedTemplate struct {
	corev1.PodTemplateSpec

	// uses are what its pods read at their start, each once, and without the database's Secret.
	uses []env.Use
}

// wantedBy returns the template that the spec asks for. It has hashes of the Secrets that its pods read, so that a
// change of their content rolls the pods.
func wantedBy(spec Spec, facts *Facts, additions Additions, selector *metav1.LabelSelector) wantedTemplate {
	additions = withMetrics(spec, facts.Env, additions)
	container := additions.Container
	container.Args, container.Env = facts.Env.Merge(additions.Env)
	container.Env = env.Unique(container.Env)
	pod := podSpec(spec, additions, container, selector)

	// The database's Secret has a hash of its own, since it appears only after the Deployment has been composed.
	var databaseUses []env.Use
	if additions.DatabaseSecret.Name != "" {
		databaseUses = []env.Use{additions.DatabaseSecret}
	}
	uses := distinctUses(pod, additions.DatabaseSecret)

	annotations := k8s.Merge(
		additions.Annotations,
		annotation.SecretsHash.With(hashSources(spec, facts, uses, facts.SecretsHash)),
		annotation.DatabaseSecretHash.With(hashSources(spec, facts, databaseUses, facts.DatabaseSecretHash)),
	)
	return wantedTemplate{PodTemplateSpec: podTemplate(spec, pod, selector, annotations), uses: uses}
}

// withMetrics opens the port of the metrics, if the spec or the user's own variable turns them on.
func withMetrics(spec Spec, user env.User, additions Additions) Additions {
	if !spec.servesMetrics() && !user.IsTrue(envMetricsEnable) {
		return additions
	}
	// Clipping makes append copy, which leaves the caller's slices alone.
	additions.Env = append(slices.Clip(additions.Env), env.Default(envMetricsEnable, "true"))
	additions.Container.Ports = slices.Clip(additions.Container.Ports)
	additions.Listen(user, metricsPortName, envMetricsAddress, metricsPort)
	return additions
}

// distinctUses lists what a pod reads at its start, each once and in the pod's order, but for one use.
func distinctUses(pod corev1.PodSpec, except env.Use) []env.Use {
	seen := map[env.Use]bool{except: true}
	var uses []env.Use
	for _, use := range env.UsesOfPod(pod) {
		if !seen[use] {
			seen[use] = true
			uses = append(uses, use)
		}
	}
	return uses
}

// missingSources names those of some uses that a pod needs, and wouldn't find.
func missingSources(facts *Facts, uses []env.Use) []string {
	var missing []string
	for _, use := range uses {
		if !use.Optional && facts.Sources.Read(use) == nil {
			missing = append(missing, use.String())
		}
	}
	return missing
}

// hashSources hashes the entries that are used, and none of the metadata. If an entry is missing, or the user wants no
// restart, it returns the current hash, so that nothing rolls. What goes into the hash must never change, or an
// upgrade of coderplane would restart every pod.
func hashSources(spec Spec, facts *Facts, uses []env.Use, current string) string {
	if len(uses) == 0 {
		return ""
	}
	if !spec.restartsOnSecretChange() || len(missingSources(facts, uses)) > 0 {
		return current
	}
	hash := sha256.New()
	// The salt keeps equal secrets in two places from showing as such.
	fmt.Fprintf(hash, "%s/%s", spec.Composite.Namespace, spec.Name)
	for _, use := range uses {
		data := facts.Sources.Read(use)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			fmt.Fprintf(hash, "\n%s/%s/%d/%s", use.Name, key, len(data[key]), data[key])
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:10])
}

// withoutDatabase returns a template without the annotations that change with each step of a new database. While the
// Deployment is paused they would only cause writes, since it makes no pod.
func withoutDatabase(spec Spec, wanted corev1.PodTemplateSpec, selector *metav1.LabelSelector) corev1.PodTemplateSpec {
	annotations := maps.Clone(wanted.Annotations)
	delete(annotations, string(annotation.Database))
	delete(annotations, string(annotation.DatabaseSecretHash))
	// podTemplate hashes what is left anew.
	delete(annotations, string(annotation.TemplateHash))
	return podTemplate(spec, wanted.Spec, selector, annotations)
}
