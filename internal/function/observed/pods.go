package observed

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podreport"
)

// Pods returns the pods whose reports have a label, in the order of their names. It must never look up a Pod itself,
// or Crossplane would cache all that the cluster has.
func Pods[T any](state *State, label, value string) []*T {
	var pods []*T
	for _, report := range List(state, k8s.Secrets, label, value) {
		pod := new(T)
		if err := json.Unmarshal(report.Data[podreport.Key], pod); err != nil {
			const message = "cannot read the report of a pod: delete the Secret %q, and the provider writes it anew"
			state.err = errors.Join(state.err, fmt.Errorf(message, report.Name))
			continue
		}
		pods = append(pods, pod)
	}
	return pods
}
