package proxy

import (
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/validation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// validate holds the spec to its schema, and then to what no schema can say.
func validate(in *input) error {
	spec := &in.Spec
	return validation.Validate(in, func(checker *check.Checker) {
		workload.Validate(checker, &spec.Workload)
		exposure.Validate(checker, &spec.Address)
		if spec.Bootstrap == nil {
			return
		}

		// The schema can't demand the URL, since a Composition may supply it.
		const field = "spec.bootstrap.coderURL"
		checker.That(spec.Bootstrap.CoderURL != "", field, msgNoCoderURL)

		// A ProviderConfig takes no path. Earlier releases accepted one here, and such a proxy must not be refused now.
		if !validation.Accepted(in.Composite) {
			checker.That(!hasPath(spec.Bootstrap.CoderURL), field, msgURLHasPath)
		}
	})
}

func hasPath(url v1alpha1.URL) bool {
	_, afterScheme, _ := strings.Cut(string(url), "://")
	_, path, _ := strings.Cut(afterScheme, "/")
	return path != ""
}
