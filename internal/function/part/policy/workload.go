package policy

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// Workload checks the pods. image is the one that will run, wherever it came from.
func (p Policy) Workload(spec *v1alpha1.Workload, image string) error {
	if err := p.Image("spec.image", image); err != nil {
		return err
	}
	for i, container := range spec.InitContainers {
		if err := p.Image(check.Item("spec.initContainers", i)+".image", container.Image); err != nil {
			return err
		}
	}
	for i, volume := range spec.Volumes {
		if err := p.volume(i, volume); err != nil {
			return err
		}
	}
	return p.atMost("maxReplicas", "spec.replicas", ptr.Deref(spec.Replicas, 1), p.rules.MaxReplicas)
}

func (p Policy) volume(index int, volume corev1.Volume) error {
	if volume.Image != nil {
		if err := p.Image(check.Item("spec.volumes", index)+".image.reference", volume.Image.Reference); err != nil {
			return err
		}
	}
	if volume.Ephemeral == nil || volume.Ephemeral.VolumeClaimTemplate == nil {
		return nil
	}
	size := volume.Ephemeral.VolumeClaimTemplate.Spec.Resources.Requests.Storage()
	return p.Storage(check.Item("spec.volumes", index)+".ephemeral", *size)
}

// Image checks where an image comes from.
func (p Policy) Image(field, image string) error {
	prefixes := p.rules.ImagePrefixes
	if prefixes == nil || slices.ContainsFunc(prefixes, func(prefix string) bool { return comesFrom(image, prefix) }) {
		return p.allow()
	}
	return p.forbid("imagePrefixes", field, "forbids %s: use an image from %q", image, prefixes)
}

// comesFrom reports whether an image is in the registry or the repository that a prefix names. So a.test/coder covers
// a.test/coder:v1 and a.test/coder/coder, but not a.test/coder-other.
func comesFrom(image, prefix string) bool {
	rest, found := strings.CutPrefix(image, prefix)
	if !found {
		return false
	}
	if rest == "" || strings.HasSuffix(prefix, "/") || strings.HasPrefix(rest, "/") {
		return true
	}
	// A tag or a digest may follow. A colon with a path after it starts a port, and that would be another registry.
	tagged := rest[0] == ':' || rest[0] == '@' || strings.HasSuffix(prefix, ":")
	return tagged && !strings.Contains(rest, "/")
}

// Templates checks where templates come from.
func (p Policy) Templates(templates []provider.TemplateParameters) error {
	for i, template := range templates {
		if err := p.template(check.Item("spec.templates", i), template); err != nil {
			return err
		}
	}
	return nil
}

func (p Policy) template(item string, template provider.TemplateParameters) error {
	source := template.RemoteSource()
	if source == "" || p.rules.AllowsTemplateSource(source) {
		return p.allow()
	}
	field := item + ".oci.image"
	if template.Git != nil {
		field = item + ".git.url"
	}
	return p.forbid("templateSources", field, "forbids this source: use one from %q", p.rules.TemplateSources)
}

// Database checks the number of instances.
func (p Policy) Database(instances int32) error {
	return p.atMost("maxDatabaseInstances", "spec.database.instances", instances, p.rules.MaxDatabaseInstances)
}

// Storage checks the size of a volume.
func (p Policy) Storage(field string, size resource.Quantity) error {
	limit := p.rules.MaxStorage
	if limit == nil || size.Cmp(*limit) <= 0 {
		return p.allow()
	}
	return p.forbid("maxStorage", field, "forbids %s: use at most %s", &size, limit)
}

func (p Policy) atMost(rule, field string, count int32, limit *int32) error {
	if limit == nil || count <= *limit {
		return p.allow()
	}
	return p.forbid(rule, field, "forbids %d: use at most %d", count, *limit)
}
