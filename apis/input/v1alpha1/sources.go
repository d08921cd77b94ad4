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

// within reports whether a source is what a prefix names, or lies below it.
func within(source, prefix string) bool {
	rest, found := strings.CutPrefix(source, prefix)
	if !found || prefix == "" || escapes(prefix, rest) {
		return false
	}

	// The form HOST:PATH has a colon where a URL has its first slash.
	endsAtColon := !isURL(prefix) && strings.HasSuffix(prefix, ":")
	if strings.HasSuffix(prefix, "/") || strings.HasPrefix(rest, "/") || endsAtColon {
		return true
	}
	// If the prefix is only a host, anything else that follows makes it another host.
	if !namesRepository.MatchString(prefix) {
		return false
	}

	if rest == "" {
		return true
	}
	if strings.HasPrefix(source, "oci://") {
		isTagOrDigest := rest[0] == ':' || rest[0] == '@'
		return isTagOrDigest && !strings.Contains(rest, "/")
	}
	return rest == ".git"
}

// escapes reports whether what follows a prefix could lead out of it.
func escapes(prefix, rest string) bool {
	if !plainSource.MatchString(rest) || strings.Contains(rest, "..") {
		return true
	}
	// In the form USER@HOST:PATH, the prefix would become the user of another host.
	return !isURL(prefix) && strings.ContainsAny(rest, "@:")
}

func isURL(source string) bool {
	return strings.Contains(source, "://")
}
