package coderpod

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/podstatus"
)

// RehearsalKeyPrefix starts the keys of the objects that rehearse an edit, among a composite's resources. The ID of the
// attempt ends them.
const RehearsalKeyPrefix = "coder-preflight-"

// RehearsalCheck is the container that asks Coder in a rehearsal whether it serves. If so it exits with 0, and its
// message is the milliseconds that the migration took.
const RehearsalCheck = "rehearsal-check"

// IsRehearsal reports whether a pod tries Coder on a copy of its data, rather than serves.
func IsRehearsal(pod corev1.PodSpec) bool {
	isCheck := func(container corev1.Container) bool { return container.Name == RehearsalCheck }
	return slices.ContainsFunc(pod.Containers, isCheck)
}

// RehearsalPassed reports whether Coder has served in the pod of a rehearsal, and how long it migrated before.
func RehearsalPassed(pod corev1.PodStatus) (migration time.Duration, passed bool) {
	check := podstatus.Judge(pod).ExitOf(RehearsalCheck)
	if check == nil || check.Exit.ExitCode != 0 {
		return 0, false
	}
	// There is no number if no data was copied.
	milliseconds, _ := strconv.Atoi(strings.TrimSpace(check.Exit.Message))
	return time.Duration(milliseconds) * time.Millisecond, true
}

// RehearsalFailure returns what keeps the pod of a rehearsal from passing, or nil if it only needs time. A container's
// last failure counts while it runs again, or the answer would change with each try.
func RehearsalFailure(pod corev1.PodStatus) *podstatus.Finding {
	var ofCheck *podstatus.Finding
	for _, finding := range podstatus.Judge(pod) {
		// An init container may well succeed, but Coder has no reason to end.
		succeeded := finding.Exit != nil && finding.Exit.ExitCode == 0 && finding.Container.Name != ContainerName
		switch {
		case succeeded:
		case finding.Container.Name == RehearsalCheck:
			// It only sees the effect of another container's failure, so it comes last.
			ofCheck = &finding
		default:
			return &finding
		}
	}
	return ofCheck
}
