// Package policy holds a composite to the rules of the cluster, which no Composition can change.
package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/component-helpers/auth/rbac/validation"
	"k8s.io/utils/ptr"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/plan"
)

const (
	msgInvalid      = "EnvironmentConfig %s: data: %v: ask the platform team to correct it"
	msgEditsRefused = ". Until then, any edit is refused."
	msgRule         = "doesn't allow %v on %v in the API group %q: remove that, or ask the platform team to allow it"
)

// A Policy is the cluster's rules for one namespace. Each method returns the first breach, or nil.
type Policy struct {
	rules     input.Policy
	namespace string
	// invalid is set if the rules can't be understood, and admitted if this very spec passed them before that.
	invalid  error
	admitted bool
}

// Report warns of rules that can't be understood.
func (p Policy) Report() (r plan.Report) {
	if p.invalid != nil {
		r.Warnings = []string{p.invalid.Error() + msgEditsRefused}
	}
	return r
}

// unreadable lets nothing new pass if the rules can't be understood, since they might forbid anything.
func (p Policy) unreadable() error {
	if p.admitted {
		return nil
	}
	return p.invalid
}

func (p Policy) require(ok bool, rule, field, format string, a ...any) error {
	if ok {
		return p.unreadable()
	}
	if p.invalid != nil {
		return p.invalid
	}
	why := fmt.Sprintf(format, a...)
	return plan.Refuse(v1alpha1.ReasonPolicyViolation, "%s: the rule %s of %s %s", field, rule, input.PolicyName, why)
}

// Workload checks the pods. image is the one that will run, wherever it came from.
func (p Policy) Workload(spec *v1alpha1.Workload, image string) error {
	err := p.Image("spec.image", image)
	for i, c := range spec.InitContainers {
		err = cmp.Or(err, p.Image(check.Item("spec.initContainers", i)+".image", c.Image))
	}
	for i, v := range spec.Volumes {
		if v.Image != nil {
			err = cmp.Or(err, p.Image(check.Item("spec.volumes", i)+".image.reference", v.Image.Reference))
		}
		if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			size := v.Ephemeral.VolumeClaimTemplate.Spec.Resources.Requests.Storage()
			err = cmp.Or(err, p.Storage(check.Item("spec.volumes", i)+".ephemeral", *size))
		}
	}
	return cmp.Or(err, p.atMost("maxReplicas", "spec.replicas", ptr.Deref(spec.Replicas, 1), p.rules.MaxReplicas))
}

// Image checks where an image comes from.
func (p Policy) Image(field, image string) error {
	from := func(prefix string) bool {
		rest, ok := strings.CutPrefix(image, prefix)
		if !ok || rest == "" || strings.HasSuffix(prefix, "/") {
			return ok
		}
		// A tag or a digest may follow, but not a port: that would be another registry.
		tagged := rest[0] == ':' || rest[0] == '@' || strings.HasSuffix(prefix, ":")
		return rest[0] == '/' || tagged && !strings.Contains(rest, "/")
	}
	allowed := p.rules.ImagePrefixes
	return p.require(allowed == nil || slices.ContainsFunc(allowed, from),
		"imagePrefixes", field, "forbids %s: use an image from %q", image, allowed)
}

// Templates checks where templates come from.
func (p Policy) Templates(templates []provider.TemplateParameters) (err error) {
	for i, t := range templates {
		field, source := ".oci.image", t.RemoteSource()
		if t.Git != nil {
			field = ".git.url"
		}
		err = cmp.Or(err, p.require(source == "" || p.rules.AllowsTemplateSource(source), "templateSources",
			check.Item("spec.templates", i)+field, "forbids this source: use one from %q", p.rules.TemplateSources))
	}
	return err
}

// Database checks the number of instances.
func (p Policy) Database(instances int32) error {
	return p.atMost("maxDatabaseInstances", "spec.database.instances", instances, p.rules.MaxDatabaseInstances)
}

// Storage checks the size of a volume.
func (p Policy) Storage(field string, size resource.Quantity) error {
	limit := p.rules.MaxStorage
	fits := limit == nil || size.Cmp(*limit) <= 0
	return p.require(fits, "maxStorage", field, "forbids %s: use at most %s", &size, limit)
}

func (p Policy) atMost(rule, field string, n int32, limit *int32) error {
	most := ptr.Deref(limit, n)
	return p.require(n <= most, rule, field, "forbids %d: use at most %d", n, most)
}

// hostAnnotations make common controllers serve or publish more names.
var hostAnnotations = []string{
	"external-dns.alpha.kubernetes.io/hostname",
	"external-dns.alpha.kubernetes.io/internal-hostname",
	"external-dns.kubernetes.io/hostname",
	"nginx.ingress.kubernetes.io/server-alias",
}

// Address checks how a workload is exposed. hosts are its public names, by the field that gives each.
func (p Policy) Address(spec *v1alpha1.Address, hosts map[string]string) error {
	service := ptr.Deref(spec.Service, v1alpha1.Service{})
	t, allowed := cmp.Or(service.Type, corev1.ServiceTypeClusterIP), p.rules.ServiceTypes
	err := cmp.Or(p.annotatedHosts("spec.service.annotations", service.Annotations),
		p.require(allowed == nil || slices.Contains(allowed, t),
			"serviceTypes", "spec.service.type", "forbids %s: use one of %q", t, allowed))

	for _, field := range slices.Sorted(maps.Keys(hosts)) {
		err = cmp.Or(err, p.Host(field, hosts[field]))
	}
	if spec.Expose != nil && spec.Expose.Ingress != nil {
		err = cmp.Or(err, p.annotatedHosts("spec.expose.ingress.annotations", spec.Expose.Ingress.Annotations))
	}
	if spec.Expose != nil && spec.Expose.Gateway != nil && spec.Expose.Gateway.ListenerSet != nil {
		err = cmp.Or(err, p.listenerSet(spec.Expose.Gateway.ListenerSet))
	}
	return err
}

func (p Policy) listenerSet(s *v1alpha1.ListenerSet) error {
	const field = "spec.expose.gateway.listenerSet"
	err := p.annotatedHosts(field+".annotations", s.Annotations)
	for i, l := range s.Listeners { // One with no name takes every host.
		err = cmp.Or(err, p.Host(check.Item(field+".listeners", i)+".hostname", cmp.Or(l.Hostname, "*")))
	}
	return err
}

func (p Policy) annotatedHosts(field string, annotations map[string]string) (err error) {
	for _, key := range hostAnnotations {
		for host := range strings.FieldsSeq(strings.ReplaceAll(annotations[key], ",", " ")) {
			err = cmp.Or(err, p.Host(field+"["+key+"]", host))
		}
	}
	return err
}

// Host checks a public name.
func (p Policy) Host(field, host string) error {
	if p.rules.HostSuffixes == nil {
		return nil
	}
	domains := make([]string, len(p.rules.HostSuffixes))
	for i, suffix := range p.rules.HostSuffixes {
		domains[i] = strings.Trim(strings.ToLower(strings.ReplaceAll(suffix, "{namespace}", p.namespace)), ".")
	}
	name := "." + strings.TrimSuffix(strings.ToLower(host), ".")
	inside := slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
	// The kubelet may expand a reference to anything, a slash included.
	return p.require(inside && !strings.Contains(host, "$("),
		"hostSuffixes", field, "forbids %s: use a name in %q", host, domains)
}

// Rules checks extra RBAC rules. With no policy, none is allowed. With one that can't be understood, only those
// that are granted already, since a tenant can write the status that tells of an earlier admission.
func (p Policy) Rules(field string, rules, granted []rbacv1.PolicyRule) error {
	allowed := p.rules.ExtraRules
	if p.invalid != nil {
		allowed = granted
	}
	for i, rule := range rules {
		if covered, beyond := validation.Covers(allowed, []rbacv1.PolicyRule{rule}); !covered {
			r := beyond[0]
			return p.require(false, "extraRules", check.Item(field, i), msgRule, r.Verbs, r.Resources, r.APIGroups)
		}
	}
	return p.unreadable()
}

// RBAC checks a workload's rbac field.
func (p Policy) RBAC(r *v1alpha1.RBAC, granted []rbacv1.PolicyRule) error {
	return p.Rules("spec.rbac.extraRules", ptr.Deref(r, v1alpha1.RBAC{}).ExtraRules, granted)
}
