package coderpod

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/podstatus"
)

const (
	// PreflightKeyPrefix starts the key of a preflight's Deployment. The ID of its attempt follows.
	PreflightKeyPrefix = "coder-preflight-"
	// PreflightDatabaseURL is what a preflight gets for a database. It can't be parsed, so Coder checks its other
	// settings, and then exits where it would connect.
	PreflightDatabaseURL = "postgres://[preflight"
)

// IsPreflight reports whether a composed resource's key is that of a preflight.
func IsPreflight(key string) bool { return strings.HasPrefix(key, PreflightKeyPrefix) }

// PreflightPassed reports whether the message with which Coder exited shows that it came as far as its database.
func PreflightPassed(message string) bool {
	return strings.Contains(message, `parse "`+PreflightDatabaseURL+`"`)
}

// JudgePreflight is podstatus.Judge for the pod of a preflight, whose container coder runs Coder. The others stand
// for init containers. Their command is made to fail, so of them only a failure to get as far as that is a finding.
// tried counts those that did get that far.
func JudgePreflight(pod corev1.PodStatus, coder string) (findings podstatus.Findings, tried int) {
	all := podstatus.Judge(pod)
	failsOnPurpose := func(finding podstatus.Finding) bool {
		if name := finding.Container.Name; name == "" || name == coder {
			return false
		}
		// CRI-O finds out that the command can't be run when it creates the container, and containerd when it starts it.
		return finding.Exit != nil || finding.Reason == "CreateContainerError"
	}
	findings = slices.DeleteFunc(slices.Clone(all), failsOnPurpose)
	return findings, len(all) - len(findings)
}
