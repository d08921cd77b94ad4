package helm

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
)

var (
	// setPath is a path of `helm --set`, in which a backslash makes a dot a part of the key.
	setPath = regexp.MustCompile(`^[\w-]+(\[\d{1,3}\]|\.([\w/-]|\\\.)+)*$`)
	// dottedKey is such a key, with the dot before it.
	dottedKey = regexp.MustCompile(`\.([\w/-]*(?:\\\.[\w/-]*)+)`)
)

// set does what `helm --set` does with one value, and reports whether it could. Lists and escapes in a value are
// beyond it.
func set(values tree, path string, value any) bool {
	text, _ := value.(string)
	if !setPath.MatchString(path) || strings.HasPrefix(text, "{") || strings.Contains(text, `\`) {
		return false
	}
	path = strings.ReplaceAll(dottedKey.ReplaceAllString(path, "[$1]"), `\`, "")
	return fieldpath.Pave(values).SetValue(path, value) == nil
}

// scalar gives text the type that `helm --set` does.
func scalar(text string) any {
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (text[0] != '0' || text == "0") {
		return n
	}
	return text
}
