package v1alpha1

import (
	"slices"
	"strings"
)

// AllowsTemplateSource reports whether templates may come from a Git URL, or from an image after oci://.
func (p *Policy) AllowsTemplateSource(source string) bool {
	if p.TemplateSources == nil {
		return true
	}
	// A server would read these as a way out of the prefix.
	if strings.ContainsAny(source, `%\?#;`) || slices.Contains(strings.Split(source, "/"), "..") {
		return false
	}
	return slices.ContainsFunc(p.TemplateSources, func(prefix string) bool {
		rest, ok := strings.CutPrefix(source, prefix)
		switch {
		case !ok || prefix == "":
			return false
		case rest == "", rest[0] == '/', strings.HasSuffix(prefix, "/"):
			return true
		case strings.HasPrefix(source, "oci://"): // A tag or a digest may follow, but not a port.
			return (rest[0] == ':' || rest[0] == '@') && !strings.Contains(rest, "/")
		}
		return rest == ".git"
	})
}
