package compose

import (
	"fmt"
	"regexp"
	"strings"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// confirmation matches what confirmUpgrade may be: the word for every upgrade, a version with its patch number, or an
// image.
var confirmation = regexp.MustCompile(`^(` + input.AnyUpgrade + `|v?\d+\.\d+\.\d+(-rc\.\d+)?|\S+[/:@]\S+)$`)

// readSettings decodes a Composition's input, which may be nil. It also returns the defaults in it, without a type,
// since merging must tell an absent field from a zero.
func readSettings[Spec any](fields map[string]any) (input.Settings, map[string]any, error) {
	var settings input.Settings
	if fields == nil {
		return settings, nil, nil
	}
	if err := decode(fields, &settings); err != nil {
		return settings, nil, err
	}
	if settings.APIVersion != input.APIVersion || settings.Kind != input.KindSettings {
		return settings, nil, fmt.Errorf("must have apiVersion %s and kind %s", input.APIVersion, input.KindSettings)
	}
	if settings.ConfirmUpgrade != "" && !confirmation.MatchString(settings.ConfirmUpgrade) {
		const message = "confirmUpgrade: %.64q is neither a version such as v2.38.6, nor a whole image, nor %q"
		return settings, nil, fmt.Errorf(message, settings.ConfirmUpgrade, input.AnyUpgrade)
	}
	if settings.Defaults == nil {
		return settings, nil, nil
	}

	// The defaults are decoded alone too, since a misspelling that this user's spec overrides would hit the next user.
	if err := check.Decode(settings.Defaults.Raw, new(Spec)); err != nil {
		return settings, nil, fmt.Errorf("defaults: %w", err)
	}
	defaults, _ := fields["defaults"].(map[string]any)
	return settings, defaults, nil
}

// personalize fills in {name} and {namespace}, in place. It spares templates and ${name}, which are other languages.
func personalize(defaults map[string]any, name, namespace string) {
	// A Replacer takes the first pair that matches, so the first two keep ${name} from the others.
	placeholders := strings.NewReplacer(
		"${name}", "${name}",
		"${namespace}", "${namespace}",
		"{name}", name,
		"{namespace}", namespace,
	)
	for key, value := range defaults {
		if key != "templates" {
			defaults[key] = fillIn(value, placeholders)
		}
	}
}

func fillIn(value any, placeholders *strings.Replacer) any {
	switch value := value.(type) {
	case string:
		// A Replacer is slow to prepare, and most defaults never need it.
		if strings.Contains(value, "{name") {
			return placeholders.Replace(value)
		}
	case []any:
		for i, item := range value {
			value[i] = fillIn(item, placeholders)
		}
	case map[string]any:
		for key, field := range value {
			value[key] = fillIn(field, placeholders)
		}
	}
	return value
}
