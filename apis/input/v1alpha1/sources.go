package v1alpha1

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// A server, or the shell behind SSH, may read any other character as a way out of the prefix.
	plainSource = regexp.MustCompile(`^[\w.~+/@:-]*$`)
	// namesRepository finds a path after the host, in a URL or in USER@HOST:PATH.
	namesRepository = regexp.MustCompile(`^\w+://[^/]+/.|^[^/:]+:[^/]`)
)

// AllowsTemplateSource reports whether templates may come from a Git URL, or from an image after oci://.
func (p *Policy) AllowsTemplateSource(source string) bool {
	return p.TemplateSources == nil ||
		slices.ContainsFunc(p.TemplateSources, func(prefix string) bool { return within(source, prefix) })
}

func within(source, prefix string) bool {
	rest, ok := strings.CutPrefix(source, prefix)
	isURL := strings.Contains(prefix, "://")
	switch {
	case !ok, prefix == "", !plainSource.MatchString(rest), strings.Contains(rest, ".."):
		return false
	case !isURL && strings.ContainsAny(rest, "@:"): // The prefix would become the user of another host.
		return false
	case strings.HasPrefix(rest, "/"), strings.HasSuffix(prefix, "/"), !isURL && strings.HasSuffix(prefix, ":"):
		return true
	case !namesRepository.MatchString(prefix): // Whatever else follows a host makes it another.
		return false
	case strings.HasPrefix(source, "oci://") && rest != "":
		return (rest[0] == ':' || rest[0] == '@') && !strings.Contains(rest, "/")
	}
	return rest == "" || rest == ".git"
}
