package successor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// An outcome is what a preflight shows of the wanted pod.
type outcome string

const (
	// pending means that it is too early to tell.
	pending outcome = ""
	// passed means that Coder took its settings, and came as far as its database.
	passed outcome = "passed"
	// failed means that the real pod would fail too.
	failed outcome = "failed"
	// inconclusive means that the pod couldn't run, for a reason that may go with the old pod.
	inconclusive outcome = "inconclusive"
	// incomplete means that the pod ran, but may have missed what one of its init containers would provide.
	incomplete outcome = "incomplete"
)

// A verdict is an outcome and its evidence.
type verdict struct {
	outcome outcome
	// message is Coder's or Kubernetes' own, and may hold secrets.
	message string
}

var loopback = regexp.MustCompile(`127\.0\.0\.1|\[::1\]|localhost`)

// judge says what a preflight shows of the wanted pod, which is to replace the current one.
func judge(preflight Preflight, wanted, current corev1.PodSpec) verdict {
	// Such a quota counts Deployments, and the edit itself adds none.
	if strings.Contains(preflight.Refused, "exceeded quota") {
		return verdict{inconclusive, preflight.Refused}
	}
	if preflight.Refused != "" {
		return verdict{failed, preflight.Refused}
	}
	if preflight.Status.AvailableReplicas > 0 {
		return verdict{outcome: passed}
	}
	if refusal := podstatus.Refusal(preflight.Status); refusal != nil {
		return judgeObstacle(refusal.Message, wanted, current)
	}
	for _, pod := range preflight.Pods {
		if pod.Deleted {
			continue
		}
		if result := judgePod(pod.Status, wanted, current); result.outcome != pending {
			return result
		}
	}
	if podstatus.Overdue(preflight.Status) != nil {
		return verdict{inconclusive, fmt.Sprintf(msgNoVerdict, deadlineSeconds)}
	}
	return verdict{outcome: pending}
}

// judgeObstacle is for a pod that the cluster refuses or can't place. That says nothing against the edit if the
// obstacle goes with the old pod.
func judgeObstacle(message string, wanted, current corev1.PodSpec) verdict {
	// A LimitRange adds up the init containers, since in a preflight they run beside Coder.
	overLimitRange := len(wanted.InitContainers) > 0 && strings.Contains(message, "per Pod is")
	noRoom := podstatus.NoRoom(message) || overLimitRange
	fitsAfterwards := noRoom && !podstatus.DemandsMore(wanted, current)
	if fitsAfterwards || podstatus.InTheWay(message) {
		return verdict{inconclusive, message}
	}
	return verdict{failed, message}
}

func judgePod(pod corev1.PodStatus, wanted, current corev1.PodSpec) verdict {
	findings, initContainersTried := coderpod.JudgePreflight(pod, wanted.Containers[0].Name)
	result := verdict{outcome: pending}
	for _, finding := range findings {
		switch {
		case finding.Problem == podstatus.Unschedulable:
			return judgeObstacle(finding.Message, wanted, current)
		case finding.Problem == podstatus.ImageNotPulled, finding.Problem == podstatus.NotCreated:
			return verdict{failed, finding.Message}
		case finding.Exit != nil:
			result = judgeExit(finding.Message, wanted)
		}
		if result.outcome == failed {
			return result
		}
	}
	// The image of an init container may have yet to fail.
	if initContainersTried < len(wanted.InitContainers) {
		return verdict{outcome: pending}
	}
	return result
}

// judgeExit reads the message with which Coder exited. In a preflight it always does, even if all is well.
func judgeExit(message string, wanted corev1.PodSpec) verdict {
	if coderpod.PreflightPassed(message) {
		return verdict{outcome: passed}
	}
	for _, initContainer := range wanted.InitContainers {
		if mayMiss(message, wanted.Containers[0], initContainer) {
			return verdict{incomplete, message}
		}
	}
	return verdict{failed, message}
}

// mayMiss reports whether Coder's error may be for want of what an init container would have provided: a port, if it
// is a sidecar, or a file in a volume that both mount.
func mayMiss(message string, coder, initContainer corev1.Container) bool {
	isSidecar := initContainer.RestartPolicy != nil
	if isSidecar && loopback.MatchString(message) {
		return true
	}
	// A bundle of certificate authorities is often made in such a volume, and the error for its lack names no file.
	missesAuthority := strings.Contains(message, "x509: ")
	for _, mount := range coder.VolumeMounts {
		sameVolume := func(other corev1.VolumeMount) bool { return other.Name == mount.Name }
		if !slices.ContainsFunc(initContainer.VolumeMounts, sameVolume) {
			continue
		}
		if missesAuthority || strings.Contains(message, mount.MountPath) {
			return true
		}
	}
	return false
}
