package compose

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/coderplane/coderplane/apis/definitions"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// limits are the sizes that a schema states. A Composition's defaults pass no schema, and nor does a render.
type limits struct {
	MaxItems, MaxProperties int
	Items                   *limits
	Properties              map[string]*limits
}

// limitsOf reads those of a kind's spec from its XRD, once.
func limitsOf(kind string) func() *limits {
	return sync.OnceValue(func() *limits {
		var xrd struct {
			Spec struct {
				Versions []struct {
					Schema struct{ OpenAPIV3Schema limits }
				}
			}
		}
		data, _ := definitions.JSON(kind)
		_ = json.Unmarshal(data, &xrd) // It is embedded, so any test shows a fault.
		return xrd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
	})
}

// Kubernetes' schema admits a quantity such as 1e-999999999, whose parsing would keep a function
// that all tenants share busy for hours.
var (
	hugeNumber   = regexp.MustCompile(`^[-+]?[\d.]{65}|^[-+]?[\d.]*[eE][-+]?\d{3}`)
	quantityPath = regexp.MustCompile(
		`(?s)\.(resources\.(limits|requests)\..*|emptyDir\.sizeLimit|resourceFieldRef\.divisor)$`)
)

// check refuses a spec that is too large to decode.
func (l *limits) check(spec map[string]any) error {
	var faults []string
	var walk func(path []byte, v any, l *limits)
	walk = func(path []byte, v any, l *limits) {
		if l == nil {
			l = &limits{}
		}
		entries, limit := 0, l.MaxItems+l.MaxProperties
		switch v := v.(type) {
		case string:
			if hugeNumber.MatchString(strings.TrimSpace(v)) && quantityPath.Match(path) {
				faults = append(faults, string(path)+": is out of all range: use a quantity such as 500m or 4Gi")
			}
		case []any:
			entries = len(v)
			for i, item := range v {
				walk(append(strconv.AppendInt(append(path, '['), int64(i), 10), ']'), item, l.Items)
			}
		case map[string]any:
			entries = len(v)
			for key, value := range v {
				walk(append(append(path, '.'), key...), value, l.Properties[key])
			}
		}
		if limit > 0 && entries > limit {
			faults = append(faults, fmt.Sprintf("%s: has %d entries: keep it to %d", path, entries, limit))
		}
	}
	if walk(append(make([]byte, 0, 256), "spec"...), spec, l); len(faults) > 0 {
		return plan.Refuse(v1alpha1.ReasonInvalidSpec, "%s", slices.Min(faults))
	}
	return nil
}
