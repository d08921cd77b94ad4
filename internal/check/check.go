// Package check has the checks of a spec that no schema makes, and that several kinds or programs need. A rule that
// an XRD can state belongs on the field in apis, and the package xrd applies it.
//
// check.go has the Checker, which refuses a spec that nothing can be composed from, and decode.go reads JSON strictly.
// review.go has the Review, for mistakes that would show only later. The remaining files give it Kubernetes' rules for
// the parts of a pod, since the schemas of those types state none.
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

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Checker keeps the first fault in a spec, since that is the one to mend.
type Checker struct{ err error }

// Err returns the first fault, as "FIELD: MESSAGE", or nil.
func (c *Checker) Err() error { return c.err }

// Refuse refuses a field. The message names the cure.
func (c *Checker) Refuse(field, format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("%s: %s", field, fmt.Sprintf(format, args...))
	}
}

// That refuses a field unless ok.
func (c *Checker) That(ok bool, field, format string, args ...any) {
	if !ok {
		c.Refuse(field, format, args...)
	}
}

// bareTag matches what people write when they take the field for a tag, such as v2.31.0 or :latest.
var bareTag = regexp.MustCompile(`^:|^(latest|v?\d+(\.\d+)*(-[\w.-]+)?)$`)

// Image refuses a tag that lacks its repository. The message suggests the given one.
func (c *Checker) Image(field, image, repository string) {
	if bareTag.MatchString(image) {
		tag := strings.TrimPrefix(image, ":")
		c.Refuse(field, "is only a tag: give the whole name, such as %s:%.128s", repository, tag)
	}
}

// Resources refuses a request above its limit, as the API server would in a pod.
func (c *Checker) Resources(field string, resources *corev1.ResourceRequirements) {
	if resources == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(resources.Limits)) {
		request := resources.Requests[name]
		limit := resources.Limits[name]
		if request.Cmp(limit) > 0 {
			const message = "%s is above the limit of %s: lower it, or raise the limit"
			c.Refuse(field+".requests."+string(name), message, &request, &limit)
		}
	}
}

// Labels refuses what Kubernetes would not take as labels, and the keys that Annotations refuses.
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
		valid := len(content.IsLabelKey(key)) == 0
		c.That(valid, field, "%.64q is not a valid key: use a name such as example.com/team", key)

		reserved := strings.HasPrefix(key, v1alpha1.Group+"/") || strings.HasPrefix(key, "crossplane.io/")
		c.That(!reserved, field, "%.64q is reserved: use a prefix of your own", key)
	}
}

// Item returns the path of a list's entry.
func Item(field string, index int) string {
	return fmt.Sprintf("%s[%d]", field, index)
}

// ParseURL parses an http or https URL that has a host.
func ParseURL(text string) (*url.URL, bool) {
	parsed, err := url.Parse(text)
	if err != nil {
		return nil, false
	}
	isWeb := parsed.Scheme == "http" || parsed.Scheme == "https"
	if !isWeb || parsed.Hostname() == "" {
		return nil, false
	}
	return parsed, true
}
