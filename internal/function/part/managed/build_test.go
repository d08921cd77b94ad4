package managed

import (
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
)

func TestPollIntervalIsCrossplanes(t *testing.T) {
	if annotationPollInterval != meta.AnnotationKeyPollInterval {
		t.Errorf("the provider reads %s, not %s", meta.AnnotationKeyPollInterval, annotationPollInterval)
	}
}
