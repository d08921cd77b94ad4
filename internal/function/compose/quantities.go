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
			found = append(found, hugeQuantities(appendIndex(path, i), item)...)
		}
	case map[string]any:
		for key, field := range value {
			found = append(found, hugeQuantities(appendKey(path, key), field)...)
		}
	}
	return found
}

func appendIndex(path []byte, index int) []byte {
	path = append(path, '[')
	path = strconv.AppendInt(path, int64(index), 10)
	return append(path, ']')
}

func appendKey(path []byte, key string) []byte {
	path = append(path, '.')
	return append(path, key...)
}
