package admission

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// withCure returns the API server's message for a fault, or a better one where that doesn't say what to do.
func withCure(object *manifest.Object, fault *field.Error) string {
	if fault.Field == "spec" && fault.Type == field.ErrorTypeRequired {
		return field.Required(field.NewPath("spec"), "Crossplane needs one, even if it is empty: write `spec: {}`").Error()
	}
	return cmp.Or(quantityCure(object, fault.Field), typeCure(fault), fault.Error())
}

// typeCure is for a value that is empty, or that YAML reads as another type than its writer meant. It is "" for any
// other fault.
func typeCure(fault *field.Error) string {
	if fault.Type != field.ErrorTypeTypeInvalid {
		return ""
	}

	// The bad value of such a fault is the name of the type that was found.
	found := fault.BadValue
	unquoted := found == "boolean" || found == "integer" || found == "number"
	wants := func(name string) bool { return strings.Contains(fault.Detail, "must be of type "+name) }
	switch {
	case wants("string") && unquoted:
		return fault.Field + ": must be of type string: put the value in quotes"
	case wants("object"):
		return fault.Field + ": must be of type object: give it fields, which docs/reference lists"
	case wants("integer") && found == "string":
		return fault.Field +
			": must be of type integer: remove any quotes, and give a ${VARIABLE} its value with --substitute"
	}
	return ""
}

var (
	quantityPath = regexp.MustCompile(`\.(resources\.(limits|requests)\..+|sizeLimit|(storage|walStorage)\.size)$`)
	// sizeInBytes matches a size as people write it outside Kubernetes, such as 2GB or 512 MiB.
	sizeInBytes = regexp.MustCompile(`^([\d.]+) ?([MGT])i?[Bb]?$`)
)

// quantityCure says what to write for a quantity that is refused, where the schema's message would show a
// regular expression or nothing. It is "" for any other field.
func quantityCure(object *manifest.Object, path string) string {
	value, err := fieldpath.Pave(object.Object).GetValue(path)
	if err != nil || !quantityPath.MatchString(path) {
		return ""
	}
	if text, isText := value.(string); isText {
		if _, err := resource.ParseQuantity(text); err == nil {
			// It is a quantity, so a rule has refused it, with a message of its own.
			return ""
		}
	}
	return fmt.Sprintf("%s: the cluster refuses %.64q: write %s", path, fmt.Sprint(value), intendedQuantity(path, value))
}

// intendedQuantity guesses what the writer of a refused value meant.
func intendedQuantity(path string, value any) string {
	text := fmt.Sprint(value)
	if match := sizeInBytes.FindStringSubmatch(text); match != nil {
		decimal := match[1] + match[2]
		return decimal + " or " + decimal + "i"
	}

	// The schema takes a whole number or a string, so it refuses half a CPU that is written as 0.5.
	if _, isFraction := value.(float64); isFraction && strings.HasSuffix(path, ".cpu") {
		if quantity, err := resource.ParseQuantity(text); err == nil {
			return quantity.String()
		}
	}
	return "a quantity with its unit, such as 500m or 4Gi"
}
