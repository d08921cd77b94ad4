//go:build e2e

package e2e

import (
	"slices"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// rollouts returns how many pod templates the Deployment "coder" has started, the first included.
func rollouts(ns *namespace) int {
	ns.t.Helper()
	n, err := strconv.Atoi(ns.object(kindDeployment, "coder").field("metadata.annotations[deployment.kubernetes.io/revision]"))
	must(ns.t, err)
	return n
}

func checkRollouts(ns *namespace, want int) {
	ns.t.Helper()
	must(ns.t, same("rollouts", want, rollouts(ns)))
}

// checkNoFault fails if any of a composite's states would have set off an alert.
func checkNoFault(t testing.TB, states []*unstructured.Unstructured) {
	t.Helper()
	must(t, expect(len(states) > 1, "it has had no change"))
	for _, u := range states {
		phase, _, _ := unstructured.NestedString(u.Object, "status", "phase")
		failed := slices.ContainsFunc(conditions(u), func(c metav1.Condition) bool { return c.Reason == "BackupFailed" })
		must(t, expect(phase != "Degraded" && !failed, "its phase was %s, with:%s", phase, format(conditions(u))))
	}
}
