package admission

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

var (
	quantityField = regexp.MustCompile(`\.(resources\.(limits|requests)\..+|sizeLimit|(storage|walStorage)\.size)$`)
	everydaySize  = regexp.MustCompile(`^([\d.]+) ?([MGT])i?[Bb]?$`)
)

// quantityCure says what to write for a quantity that is refused, where the schema's message would show a
// regular expression or nothing. It is "" for any other field.
func quantityCure(o *manifest.Object, field string) string {
	value, err := fieldpath.Pave(o.Object).GetValue(field)
	if err != nil || !quantityField.MatchString(field) {
		return ""
	}
	if text, ok := value.(string); ok {
		if _, err := resource.ParseQuantity(text); err == nil {
			return "" // A rule refuses it, and has a message of its own.
		}
	}
	cure := "a quantity with its unit, such as 500m or 4Gi"
	if m := everydaySize.FindStringSubmatch(fmt.Sprint(value)); m != nil {
		cure = fmt.Sprintf("%s%s or %[1]s%[2]si", m[1], m[2])
	} else if _, fraction := value.(float64); fraction && strings.HasSuffix(field, ".cpu") {
		if q, err := resource.ParseQuantity(fmt.Sprint(value)); err == nil {
			cure = q.String()
		}
	}
	return fmt.Sprintf("%s: the cluster refuses %.64q: write %s", field, fmt.Sprint(value), cure)
}
