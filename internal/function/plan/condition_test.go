package plan

import (
	"slices"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

func TestEveryConditionThatReadyWaitsForCanBeTheCause(t *testing.T) {
	for _, conditionType := range neededForReady {
		// A refused spec gets no status.
		if conditionType != v1alpha1.TypeSpecValid && !slices.Contains(v1alpha1.CauseOrder, conditionType) {
			t.Errorf("CauseOrder lacks %s, so status.reason would be empty while that is false", conditionType)
		}
	}
}
