package successor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// try judges the preflight of a template, and says why it keeps the old pods, if it does.
func try(s Spec, f *Facts, wanted corev1.PodTemplateSpec, attempt annotation.Attempt) Decision {
	p, name := f.Preflights[attempt.ID], s.preflightName(attempt.ID)
	v := judge(p, wanted.Spec, f.Workload.Deployment.Spec.Template.Spec)
	words := podstatus.Quote(v.words, f.Workload.SecretValues(wanted.Spec))
	// An error that differs only in a port or a time is not worth a write at each try.
	if v.outcome == failed && !podstatus.SameError(words, attempt.Failed) {
		attempt.Failed = words
	}
	// To ask again for a Deployment that was refused would keep Crossplane from writing the status.
	attempt.Refused = attempt.Refused || v.outcome == failed && p.Refused != ""

	d := Decision{Untried: true, attempt: attempt}
	// It stays until the outcome is stored, so a pass that sees the Deployment late comes to the same.
	if p.Refused == "" && !attempt.Refused {
		d.Preflight = &wanted
	}
	retry := v1alpha1.AnnotationRetryRollout + "=" + attempt.ID
	ran := v.outcome == passed || v.outcome == incomplete
	switch {
	case attempt.Refused:
		d.Cause = plan.Because(v1alpha1.ReasonPreflightFailed, msgRefused, attempt.Failed, retry)
	case attempt.Failed != "" && !ran: // Losing its pod, as in a drain, doesn't make up for a failure.
		d.Cause = plan.Because(v1alpha1.ReasonPreflightFailed, msgFailed, name, attempt.Failed, retry)
	case v.outcome == pending:
		d.Cause = plan.Because(v1alpha1.ReasonPreflight, msgTrying, name)
	default:
		d.Untried = false
		d.attempt = annotation.Attempt{ID: attempt.ID, Tried: true, Inconclusive: words}
	}
	return d
}

// Warnings say if the old pod stops, or has stopped, for a successor that wasn't tried.
func (d Decision) Warnings() []string {
	if d.attempt.Inconclusive == "" {
		return nil
	}
	return []string{fmt.Sprintf(msgInconclusive, d.attempt.Inconclusive)}
}

type outcome string

const (
	pending outcome = ""
	passed  outcome = "passed"
	failed  outcome = "failed"
	// An inconclusive one could not run the pod, and an incomplete one ran it without something that it needs.
	inconclusive outcome = "inconclusive"
	incomplete   outcome = "incomplete"
)

// A verdict has Coder's or Kubernetes' own words, which may hold secrets.
type verdict struct {
	outcome outcome
	words   string
}

var loopback = regexp.MustCompile(`127\.0\.0\.1|\[::1\]|localhost`)

// judge says what a preflight shows of the wanted pod.
func judge(p Preflight, wanted, current corev1.PodSpec) verdict {
	obstacle := func(words string) verdict {
		// A LimitRange adds up the init containers, since they run beside Coder here.
		full := podstatus.NoRoom(words) || len(wanted.InitContainers) > 0 && strings.Contains(words, "per Pod is")
		if podstatus.InTheWay(words) || full && !podstatus.DemandsMore(wanted, current) {
			return verdict{inconclusive, words}
		}
		return verdict{failed, words}
	}
	refusal := podstatus.Refusal(p.Status)
	overdue := podstatus.Overdue(p.Status) != nil
	switch {
	case strings.Contains(p.Refused, "exceeded quota"): // It counts Deployments, and the edit adds none.
		return verdict{inconclusive, p.Refused}
	case p.Refused != "":
		return verdict{failed, p.Refused}
	case p.Status.AvailableReplicas > 0:
		return verdict{outcome: passed}
	case refusal != nil:
		return obstacle(refusal.Message)
	}
	for _, pod := range p.Pods {
		if pod.Deleted {
			continue
		}
		if finding := podstatus.Judge(pod.Status).First(podstatus.Unschedulable); finding != nil {
			return obstacle(finding.Message)
		}
		if v := judgeContainers(pod.Status, wanted); v.outcome != pending {
			return v
		}
	}
	if overdue {
		return verdict{inconclusive, fmt.Sprintf(msgNoVerdict, deadlineSeconds)}
	}
	return verdict{}
}

func judgeContainers(pod corev1.PodStatus, wanted corev1.PodSpec) (v verdict) {
	findings, ended := coderpod.JudgePreflight(pod, wanted.Containers[0].Name)
	for _, finding := range findings {
		if finding.Problem == podstatus.ImageNotPulled || finding.Problem == podstatus.NotCreated {
			return verdict{failed, finding.Message}
		}
		if finding.Exit == nil {
			continue
		}
		ended++
		switch words := finding.Message; {
		case coderpod.PreflightPassed(words):
			v = verdict{outcome: passed}
		case needsInitContainer(wanted, words):
			v = verdict{incomplete, words}
		default:
			return verdict{failed, words}
		}
	}
	if ended < 1+len(wanted.InitContainers) { // An image may have yet to fail.
		return verdict{}
	}
	return v
}

// needsInitContainer reports whether Coder's error may be for want of what an init container would have provided.
func needsInitContainer(pod corev1.PodSpec, words string) bool {
	return slices.ContainsFunc(pod.InitContainers, func(init corev1.Container) bool {
		named := func(m corev1.VolumeMount) bool {
			shared := func(theirs corev1.VolumeMount) bool { return theirs.Name == m.Name }
			// A bundle of authorities is often made there, and its lack names no file.
			missed := strings.Contains(words, m.MountPath) || strings.Contains(words, "x509: ")
			return missed && slices.ContainsFunc(init.VolumeMounts, shared)
		}
		sidecar := init.RestartPolicy != nil
		return sidecar && loopback.MatchString(words) || slices.ContainsFunc(pod.Containers[0].VolumeMounts, named)
	})
}
