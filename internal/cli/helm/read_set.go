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

// setValue does what `helm --set` does with one value, and reports whether it could. It can't do lists such as {a,b},
// or escapes in a value.
func setValue(values tree, path string, value any) bool {
	text, _ := value.(string)
	plainValue := !strings.HasPrefix(text, "{") && !strings.Contains(text, `\`)
	return plainValue && setLiteral(values, path, value)
}

// setLiteral is like setValue, but takes any text as it is. It changes the maps and lists on the path in place.
func setLiteral(values tree, path string, value any) bool {
	if !setPath.MatchString(path) {
		return false
	}
	// Helm writes labels.example\.com/team, where a field path has labels[example.com/team].
	path = dottedKey.ReplaceAllString(path, "[$1]")
	path = strings.ReplaceAll(path, `\`, "")
	return fieldpath.Pave(values).SetValue(path, value) == nil
}

// parseSetValue gives text the type that `helm --set` does.
func parseSetValue(text string) any {
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	// Digits with a leading zero, such as 0644, stay a string.
	leadingZero := strings.HasPrefix(text, "0") && text != "0"
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || leadingZero {
		return text
	}
	return number
}
