package podstatus

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/test/table"
)

func TestDemandsMore(t *testing.T) {
	const (
		one     = "{resources: {requests: {cpu: 1}}}"
		three   = "{resources: {requests: {cpu: 3}}}"
		sidecar = "{restartPolicy: Always, resources: {requests: {cpu: 1}}}"
	)
	current := table.Parse[corev1.PodSpec](t, "containers: ["+three+"]")
	for reason, tc := range map[string]struct {
		wanted string
		want   bool
	}{
		"The same pod fits.":                   {"containers: [" + three + "]", false},
		"Containers add up.":                   {"containers: [" + three + ", " + one + "]", true},
		"A limit stands for a request.":        {"containers: [{resources: {limits: {cpu: 4}}}]", true},
		"A request outranks its limit.":        {"containers: [{resources: {limits: {cpu: 4}, requests: {cpu: 3}}}]", false},
		"Another node may have no room.":       {"containers: [" + one + "], nodeSelector: {a: b}", true},
		"An init container ends first.":        {"containers: [" + three + "], initContainers: [" + three + "]", false},
		"A sidecar runs beside a container.":   {"containers: [" + three + "], initContainers: [" + sidecar + "]", true},
		"And beside a later init container.":   {"containers: [" + one + "], initContainers: [" + sidecar + ", " + three + "]", true},
		"But not beside an earlier one.":       {"containers: [" + one + "], initContainers: [" + three + ", " + sidecar + "]", false},
		"Only the policy Always is a sidecar.": {"containers: [" + three + "], initContainers: [{restartPolicy: Never, resources: {requests: {cpu: 1}}}]", false},
	} {
		table.Check(t, reason, tc.want, DemandsMore(table.Parse[corev1.PodSpec](t, "{"+tc.wanted+"}"), current))
	}
}
