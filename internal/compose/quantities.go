package compose

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/part/check"
)

var (
	quantityPath = regexp.MustCompile(`(?s)\.(resources\.(limits|requests)\..*|emptyDir\.sizeLimit|resourceFieldRef\.divisor)$`)
	hugeNumber   = regexp.MustCompile(`^[-+]?[\d.]{65}|^[-+]?[\d.]*[eE][-+]?\d{3}`)
)

// checkQuantities comes before a spec is decoded. Kubernetes' schema admits a quantity such as
// 1e-999999999, whose parsing would keep a function that all tenants share busy for hours.
func checkQuantities(spec map[string]any) error {
	c := &check.Checker{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case string:
			c.That(!hugeNumber.MatchString(strings.TrimSpace(v)) || !quantityPath.MatchString(path), path, "is out of all range: use a quantity such as 500m or 4Gi")
		case []any:
			for i, item := range v {
				walk(check.Item(path, i), item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				walk(path+"."+key, v[key])
			}
		}
	}
	walk("spec", spec)
	return c.Err()
}
