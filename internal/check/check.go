// Package check repeats the rules of the XRDs for what reaches the function without passing them:
// a platform team's defaults, and a render. It keeps the first fault, since that is the one to mend.
package check

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/names"
)

// A Checker collects the first fault in a spec.
type Checker struct{ err error }

// Err returns the first fault, or nil.
func (c *Checker) Err() error { return c.err }

// That refuses a field unless ok. The message names the cure.
func (c *Checker) That(ok bool, field, format string, a ...any) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("%s: %s", field, fmt.Sprintf(format, a...))
	}
}

// URL refuses a URL that is set but unusable. It doesn't quote it, since it may hold a password.
func (c *Checker) URL(field string, u v1alpha1.URL) {
	if u == "" {
		return
	}
	parsed, ok := ParseURL(string(u))
	c.That(ok && parsed.User == nil && !strings.ContainsAny(string(u), "?# \t\r\n"), field,
		"must be a URL with a scheme and no query or credentials, such as https://coder.example.com")
}

var bareTag = regexp.MustCompile(`^:|^(latest|v?\d+(\.\d+)*(-[\w.-]+)?)$`)

// Image refuses a tag that lacks its repository.
func (c *Checker) Image(field, image, repository string) {
	tag := strings.TrimPrefix(image, ":")
	c.That(!bareTag.MatchString(image), field, "is only a tag: give the whole name, such as %s:%.128s", repository, tag)
}

// Resources refuses a request above its limit, as the API server would.
func (c *Checker) Resources(field string, r *corev1.ResourceRequirements) {
	if r == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(r.Limits)) {
		request, limit := r.Requests[name], r.Limits[name]
		c.That(request.Cmp(limit) <= 0, field+".requests."+string(name),
			"%s is above the limit of %s: lower it, or raise the limit", &request, &limit)
	}
}

// Name refuses what can't be the name of an object.
func (c *Checker) Name(field string, name v1alpha1.ObjectName) {
	c.That(len(validation.IsDNS1123Subdomain(string(name))) == 0, field,
		"%.64q is not a name: use lower-case letters, digits, hyphens and dots", name)
}

// CoderName refuses what can't be the name of a user, a template or a proxy in Coder.
func (c *Checker) CoderName(field, name string) {
	c.That(names.ValidInCoder(name), field,
		"%.64q is not a name in Coder: use 1 to 32 letters and digits, with single hyphens between them", name)
}

// SecretRef refuses a reference that is set but names no Secret.
func (c *Checker) SecretRef(field string, ref *v1alpha1.SecretKeyRef) {
	if ref != nil {
		c.Name(field+".name", ref.Name)
	}
}

// Labels refuses what Kubernetes would not take as labels.
func (c *Checker) Labels(field string, labels map[string]string) {
	c.Annotations(field, labels)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		c.That(len(content.IsLabelValue(labels[key])) == 0, field,
			"the value of %.64q must be at most 63 letters, digits, -, _ or dots; longer text belongs in an annotation", key)
	}
}

// Annotations refuses keys that Kubernetes would not take, and those that steer Crossplane or coderplane.
func (c *Checker) Annotations(field string, annotations map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		c.That(len(content.IsLabelKey(key)) == 0, field, "%.64q is not a valid key: use a name such as example.com/team", key)
		c.That(!strings.HasPrefix(key, v1alpha1.Group+"/") && !strings.HasPrefix(key, "crossplane.io/"), field,
			"%.64q is reserved: use a prefix of your own", key)
	}
}

// Range refuses a number that is set but out of bounds.
func Range[N ~int32 | ~int64](c *Checker, field string, n *N, low, high N) {
	if n != nil {
		c.That(low <= *n && *n <= high, field, "is %d: use a number from %d to %d", *n, low, high)
	}
}

// OneOf refuses a string that is set but not among those allowed.
func OneOf[S ~string](c *Checker, field string, s S, allowed ...S) {
	c.That(s == "" || slices.Contains(allowed, s), field, "is %.64q: use one of %q", s, allowed)
}

// Count returns how many alternatives are set.
func Count(set ...bool) int {
	return len(slices.DeleteFunc(set, func(b bool) bool { return !b }))
}

// Item returns the path of a list's entry.
func Item(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

// ParseURL parses an http or https URL that has a host.
func ParseURL(s string) (*url.URL, bool) {
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, false
	}
	return u, true
}
