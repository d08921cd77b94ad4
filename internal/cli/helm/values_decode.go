package helm

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// maxUnknown is where the JSON decoder stops listing unknown keys. Beyond it, some would go without a note.
const maxUnknown = 100

// decodeValues lays the user's values over the chart's defaults, and notes each key that has no place.
func decodeValues(chart string, user tree, variables placeholders, notes *Notes) (*values, error) {
	if err := manifest.CheckSize(user); err != nil {
		return nil, err
	}
	documents, err := parseDocuments([]byte(chartDefaults[chart]))
	if err != nil {
		return nil, fmt.Errorf("cannot read the chart's defaults: %w", err)
	}
	defaults := merge(documents...)
	user = runtime.DeepCopyJSON(user)
	dropIgnored(chart, user, notes)

	merged, unknown, err := toValues(merge(defaults, user), variables)
	if err != nil {
		return nil, err
	}
	if len(unknown) >= maxUnknown {
		return nil, fmt.Errorf(msgManyUnknown, maxUnknown, unknown[0])
	}
	for _, path := range unknown {
		notes.add(path, msgUnknownKey)
	}

	// An empty file, or the values of another chart, must not pass for a release with all defaults. That takes two
	// looks: a value that repeats a default shows only without the defaults, and a false or a null only against them.
	// Neither half can fail to decode, since the two have decoded together.
	userAlone, _, _ := toValues(user, variables)
	defaultsAlone, _, _ := toValues(defaults, variables)
	if sameSettings(userAlone, &values{}) && sameSettings(merged, defaultsAlone) {
		return nil, errNothingCarried(*notes)
	}
	return merged, nil
}

// toValues returns the values in a tree, and the paths of the keys that have no place. It changes the tree.
func toValues(all tree, variables placeholders) (decoded *values, unknown []string, err error) {
	normalize(all, variables)
	decoded = &values{}
	unknown, err = unmarshal(all, decoded)
	return decoded, unknown, err
}

// sameSettings leaves out nameOverride and extraTemplates, which many other charts have too.
func sameSettings(a, b *values) bool {
	same := equality.Semantic.DeepEqual
	return same(a.Coder, b.Coder) && same(a.ProvisionerDaemon, b.ProvisionerDaemon)
}

// errNothingCarried includes the notes, which say what the input held instead.
func errNothingCarried(notes Notes) error {
	lines := []string{msgNothingCarried}
	for _, note := range notes {
		lines = append(lines, note.String())
	}
	return errors.New(strings.Join(lines, "\n  "))
}
