package compose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coderplane/coderplane/internal/function/plan"
)

var (
	// hugeNumber matches one with more than 64 digits, or with an exponent of three digits or more.
	hugeNumber   = regexp.MustCompile(`^[-+]?[\d.]{65}|^[-+]?[\d.]*[eE][-+]?\d{3}`)
	quantityPath = regexp.MustCompile(
		`(?s)\.(resources\.(limits|requests)\..*|emptyDir\.sizeLimit|resourceFieldRef\.divisor)$`)
)

// refuseHugeQuantities must run before a spec is decoded. Kubernetes' schema admits a quantity such as 1e-999999999,
// whose parsing would keep a function that all tenants share busy for hours.
func refuseHugeQuantities(spec map[string]any) error {
	// One buffer serves for all paths, since this runs in every pass.
	root := append(make([]byte, 0, 256), "spec"...)
	paths := hugeQuantities(root, spec)
	if len(paths) == 0 {
		return nil
	}
	return plan.Invalid(slices.Min(paths), "is out of all range: use a quantity such as 500m or 4Gi")
}

// hugeQuantities returns the paths of those in a value, in no fixed order.
func hugeQuantities(path []byte, value any) []string {
	var found []string
	switch value := value.(type) {
	case string:
		if hugeNumber.MatchString(strings.TrimSpace(value)) && quantityPath.Match(path) {
			found = append(found, string(path))
		}
	case []any:
		for i, item := range value {
			itemPath := append(path, '[')
			itemPath = strconv.AppendInt(itemPath, int64(i), 10)
			itemPath = append(itemPath, ']')
			found = append(found, hugeQuantities(itemPath, item)...)
		}
	case map[string]any:
		for key, field := range value {
			fieldPath := append(path, '.')
			fieldPath = append(fieldPath, key...)
			found = append(found, hugeQuantities(fieldPath, field)...)
		}
	}
	return found
}
