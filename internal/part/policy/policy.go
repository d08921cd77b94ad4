// Package policy holds a composite to the rules of the cluster, which no Composition can change.
package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/plan"
)

type environmentConfig struct {
	Data runtime.RawExtension `json:"data"`
}

var environmentConfigs = plan.NewKind[environmentConfig]("apiextensions.crossplane.io/v1beta1", "EnvironmentConfig")

// A Policy collects the first breach of the cluster's rules.
type Policy struct {
	rules     input.Policy
	namespace string
	err       error
}

// Load reads the rules. If they can't be understood nothing passes, since they might forbid anything.
func Load(o *plan.Observed) *Policy {
	p := &Policy{namespace: o.Namespace}
	if config := environmentConfigs.GetIn(o, "", input.PolicyName); config != nil && config.Data.Raw != nil {
		if err := check.Decode(config.Data.Raw, &p.rules); err != nil {
			p.err = plan.Refuse(v1alpha1.ReasonInvalidPolicy, "EnvironmentConfig %s: data: %v: ask the platform team to correct it", input.PolicyName, err)
		}
	}
	return p
}

// Err returns the first breach, or nil.
func (p *Policy) Err() error { return p.err }

func (p *Policy) require(ok bool, rule, field, format string, a ...any) {
	if !ok && p.err == nil {
		p.err = plan.Refuse(v1alpha1.ReasonPolicyViolation, "%s: the rule %s of %s %s", field, rule, input.PolicyName, fmt.Sprintf(format, a...))
	}
}

// Workload checks the pods. image is the one that will run, wherever it came from.
func (p *Policy) Workload(spec *v1alpha1.Workload, image string) {
	p.Image("spec.image", image)
	for i, c := range spec.InitContainers {
		p.Image(check.Item("spec.initContainers", i)+".image", c.Image)
	}
	for i, v := range spec.Volumes {
		if v.Image != nil {
			p.Image(check.Item("spec.volumes", i)+".image.reference", v.Image.Reference)
		}
		if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			p.Storage(check.Item("spec.volumes", i)+".ephemeral", *v.Ephemeral.VolumeClaimTemplate.Spec.Resources.Requests.Storage())
		}
	}
	replicas := int32(1)
	if spec.Replicas != nil {
		replicas = *spec.Replicas
	}
	p.atMost("maxReplicas", "spec.replicas", replicas, p.rules.MaxReplicas)
}

// Image checks where an image comes from.
func (p *Policy) Image(field, image string) {
	from := func(prefix string) bool {
		rest, ok := strings.CutPrefix(image, prefix)
		if !ok || rest == "" || strings.HasSuffix(prefix, "/") {
			return ok
		}
		// A tag or a digest may follow, but not a port: that would be another registry.
		return rest[0] == '/' || (rest[0] == ':' || rest[0] == '@' || strings.HasSuffix(prefix, ":")) && !strings.Contains(rest, "/")
	}
	allowed := p.rules.ImagePrefixes
	p.require(allowed == nil || slices.ContainsFunc(allowed, from), "imagePrefixes", field, "forbids %s: use an image from %q", image, allowed)
}

// Database checks the number of instances.
func (p *Policy) Database(instances int32) {
	p.atMost("maxDatabaseInstances", "spec.database.instances", instances, p.rules.MaxDatabaseInstances)
}

// Storage checks the size of a volume.
func (p *Policy) Storage(field string, size resource.Quantity) {
	if limit := p.rules.MaxStorage; limit != nil {
		p.require(size.Cmp(*limit) <= 0, "maxStorage", field, "forbids %s: use at most %s", &size, limit)
	}
}

func (p *Policy) atMost(rule, field string, n int32, limit *int32) {
	if limit != nil {
		p.require(n <= *limit, rule, field, "forbids %d: use at most %d", n, *limit)
	}
}

// hostAnnotations make common controllers serve or publish more names.
var hostAnnotations = []string{
	"external-dns.alpha.kubernetes.io/hostname",
	"external-dns.alpha.kubernetes.io/internal-hostname",
	"external-dns.kubernetes.io/hostname",
	"nginx.ingress.kubernetes.io/server-alias",
}

// Address checks how a workload is exposed. hosts are its public names, by the field that gives each.
func (p *Policy) Address(spec *v1alpha1.Address, hosts map[string]string) {
	serviceType := corev1.ServiceTypeClusterIP
	if s := spec.Service; s != nil {
		p.annotatedHosts("spec.service.annotations", s.Annotations)
		if s.Type != "" {
			serviceType = s.Type
		}
	}
	allowed := p.rules.ServiceTypes
	p.require(allowed == nil || slices.Contains(allowed, serviceType), "serviceTypes", "spec.service.type", "forbids %s: use one of %q", serviceType, allowed)

	for _, field := range slices.Sorted(maps.Keys(hosts)) {
		p.host(field, hosts[field])
	}
	if spec.Expose != nil && spec.Expose.Ingress != nil {
		p.annotatedHosts("spec.expose.ingress.annotations", spec.Expose.Ingress.Annotations)
	}
}

func (p *Policy) annotatedHosts(field string, annotations map[string]string) {
	for _, key := range hostAnnotations {
		for host := range strings.FieldsSeq(strings.ReplaceAll(annotations[key], ",", " ")) {
			p.host(field+"["+key+"]", host)
		}
	}
}

func (p *Policy) host(field, host string) {
	if p.rules.HostSuffixes == nil {
		return
	}
	domains := make([]string, len(p.rules.HostSuffixes))
	for i, suffix := range p.rules.HostSuffixes {
		domains[i] = strings.Trim(strings.ToLower(strings.ReplaceAll(suffix, "{namespace}", p.namespace)), ".")
	}
	name := "." + strings.TrimSuffix(strings.ToLower(host), ".")
	inside := slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
	// The kubelet may expand a reference to anything, a slash included.
	p.require(inside && !strings.Contains(host, "$("), "hostSuffixes", field, "forbids %s: use a name in %q", host, domains)
}

// Rules checks extra RBAC rules. With no policy, none is allowed.
func (p *Policy) Rules(field string, rules []rbacv1.PolicyRule) {
	for i, rule := range rules {
		if covered, beyond := validation.Covers(p.rules.ExtraRules, []rbacv1.PolicyRule{rule}); !covered {
			p.require(false, "extraRules", check.Item(field, i), "doesn't allow %v on %v in the API group %q: remove that, or ask the platform team to allow it",
				beyond[0].Verbs, beyond[0].Resources, beyond[0].APIGroups)
		}
	}
}

// RBAC checks a workload's rbac field.
func (p *Policy) RBAC(r *v1alpha1.RBAC) {
	if r != nil {
		p.Rules("spec.rbac.extraRules", r.ExtraRules)
	}
}
