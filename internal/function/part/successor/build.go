package successor

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// Build returns the objects of the rehearsal, if one is to exist.
func Build(spec Spec, decision Decision) []plan.Desired {
	if decision.Rehearsal == nil {
		return nil
	}
	return rehearsal.Build(spec.Rehearsals(), *decision.Rehearsal)
}

// DatabaseClients selects the pods that must reach the database besides the server's: that of a rehearsal which
// copies it.
func (d Decision) DatabaseClients() []*metav1.LabelSelector {
	if d.Rehearsal == nil || d.Rehearsal.Empty {
		return nil
	}
	return []*metav1.LabelSelector{d.Rehearsal.Selector()}
}
