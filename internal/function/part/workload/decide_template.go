package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/k8s"
)

// template returns the pod template that the spec asks for, and what it reads that is missing.
func template(s Spec, f *Facts, add Additions, selector *metav1.LabelSelector) (corev1.PodTemplateSpec, []string) {
	add.Env, add.Container.Ports = slices.Clip(add.Env), slices.Clip(add.Container.Ports)
	if enable := "CODER_PROMETHEUS_ENABLE"; s.servesMetrics() || f.Env.IsTrue(enable) {
		add.Env = append(add.Env, env.Default(enable, "true"))
		add.Listen(f.Env, portMetrics, "CODER_PROMETHEUS_ADDRESS", metricsPort)
	}
	c := add.Container
	c.Args, c.Env = f.Env.Merge(add.Env)
	c.Env = env.Unique(c.Env)
	pod := podSpec(s, add, c, selector)

	var hash, databaseHash string
	var missing []string
	if add.DatabaseSecret.Name != "" {
		databaseHash, _ = digest(s, f, []env.Use{add.DatabaseSecret}, f.DatabaseSecretHash)
	}
	if uses := slices.DeleteFunc(env.UsesOfPod(pod), func(u env.Use) bool { return u == add.DatabaseSecret }); len(uses) > 0 {
		hash, missing = digest(s, f, uses, f.SecretsHash)
	}
	for _, use := range env.MountedConfigMaps(pod.Volumes) {
		if !f.Sources.Mountable(use) {
			missing = append(missing, use.String())
		}
	}
	hashes := k8s.Merge(annotation.SecretsHash.With(hash), annotation.DatabaseSecretHash.With(databaseHash))
	return podTemplate(s, pod, selector, k8s.Merge(add.Annotations, hashes)), missing
}

// withoutDatabase leaves out what changes with each step of a new database, for a template that makes no pod yet.
func withoutDatabase(s Spec, t corev1.PodTemplateSpec, selector *metav1.LabelSelector) corev1.PodTemplateSpec {
	delete(t.Annotations, string(annotation.Database))
	delete(t.Annotations, string(annotation.DatabaseSecretHash))
	delete(t.Annotations, string(annotation.TemplateHash))
	return podTemplate(s, t.Spec, selector, t.Annotations)
}
