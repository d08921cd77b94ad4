package successor

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// try returns why the preflight keeps the old pods, if it does.
func (d *Decision) try(s Spec, f *Facts, w *workload.Decision) *plan.Cause {
	if !d.Untried {
		return nil
	}
	p, name := f.Preflights[d.attempt.ID], s.preflightName(d.attempt.ID)
	v := judge(p, w.Template.Spec, w.Current.Template.Spec, s.Workload.OwnsServiceAccount())
	words := Quote(v.words, f.Workload.SecretValues(w.Template.Spec))
	// An error that differs only in a port or a time is not worth a write at each try.
	if v.outcome == failed && digits.ReplaceAllString(words, "") != digits.ReplaceAllString(d.attempt.Failed, "") {
		d.attempt.Failed = words
	}
	// To ask again for a Deployment that was refused would keep Crossplane from writing the status.
	d.attempt.Refused = d.attempt.Refused || v.outcome == failed && p.Refused != ""
	// It stays until the outcome is stored, so a pass that sees the Deployment late comes to the same.
	if p.Refused == "" && !d.attempt.Refused {
		d.Preflight = &w.Template
	}
	switch ran := v.outcome == passed || v.outcome == incomplete; {
	case d.attempt.Refused:
		return plan.Because(v1alpha1.ReasonPreflightFailed, msgRefused, d.attempt.Failed, retry(d.attempt))
	case d.attempt.Failed != "" && !ran: // Losing its pod, as in a drain, doesn't make up for a failure.
		return plan.Because(v1alpha1.ReasonPreflightFailed, msgFailed, name, d.attempt.Failed, retry(d.attempt))
	case v.outcome == pending:
		return plan.Because(v1alpha1.ReasonPreflight, msgTrying, name)
	}
	d.attempt, d.Untried = annotation.Attempt{ID: d.attempt.ID, Tried: true, Inconclusive: words}, false
	return nil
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

var (
	// What the API server and the scheduler say if there is no room, and if the old pod is in the way.
	noRoom   = regexp.MustCompile(`exceeded quota|Insufficient |Too many pods|max volume count`)
	inTheWay = regexp.MustCompile(`existing pods anti-affinity|ReadWriteOncePod|free ports|no available disk`)
	digits   = regexp.MustCompile(`\d+`)
	loopback = regexp.MustCompile(`127\.0\.0\.1|\[::1\]|localhost`)
)

// judge says what a preflight shows of the wanted pod.
func judge(p Preflight, wanted, current corev1.PodSpec, ownServiceAccount bool) verdict {
	obstacle := func(words string) verdict {
		// A LimitRange adds up the init containers, since they run beside Coder here.
		full := noRoom.MatchString(words) || len(wanted.InitContainers) > 0 && strings.Contains(words, "per Pod is")
		if inTheWay.MatchString(words) || full && !demandsMore(wanted, current) {
			return verdict{inconclusive, words}
		}
		return verdict{failed, words}
	}
	refusal := condition(p.Status, appsv1.DeploymentReplicaFailure, corev1.ConditionTrue)
	switch {
	case strings.Contains(p.Refused, "exceeded quota"): // It counts Deployments, and the edit adds none.
		return verdict{inconclusive, p.Refused}
	case p.Refused != "":
		return verdict{failed, p.Refused}
	case p.Status.AvailableReplicas > 0:
		return verdict{outcome: passed}
	// Ours is made in the same pass.
	case refusal != nil && (!ownServiceAccount || !strings.Contains(refusal.Message, "looking up service account")):
		return obstacle(refusal.Message)
	}
	for _, pod := range p.Pods {
		if pod.Deleted {
			continue
		}
		if words := Unschedulable(pod.Status); words != "" {
			return obstacle(words)
		}
		if v := judgeContainers(pod.Status, wanted); v.outcome != pending {
			return v
		}
	}
	if condition(p.Status, appsv1.DeploymentProgressing, corev1.ConditionFalse) != nil {
		return verdict{inconclusive, fmt.Sprintf(msgNoVerdict, deadlineSeconds)}
	}
	return verdict{}
}

func judgeContainers(pod corev1.PodStatus, wanted corev1.PodSpec) (v verdict) {
	ended := 0
	for _, c := range pod.ContainerStatuses {
		// CRI-O finds out sooner than containerd that an init container's command here can't be run.
		if w := c.State.Waiting; w != nil && w.Reason == "CreateContainerError" && c.Name != wanted.Containers[0].Name {
			ended++
			continue
		}
		if words := Unstartable(c); words != "" {
			return verdict{failed, words}
		}
		end := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		if end == nil {
			continue
		}
		if ended++; c.Name != wanted.Containers[0].Name {
			continue
		}
		switch words := LastWords(end); {
		case Passed(words):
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

// demandsMore reports whether the room that the old pod leaves may not do for the new one.
func demandsMore(wanted, current corev1.PodSpec) bool {
	placement := func(p corev1.PodSpec) corev1.PodSpec {
		return corev1.PodSpec{
			NodeSelector: p.NodeSelector, Tolerations: p.Tolerations, Affinity: p.Affinity,
			TopologySpreadConstraints: p.TopologySpreadConstraints, PriorityClassName: p.PriorityClassName,
			RuntimeClassName: p.RuntimeClassName, // It can bring a node selector and an overhead.
		}
	}
	had := requests(current)
	for name, q := range requests(wanted) {
		if q.Cmp(had[name]) > 0 {
			return true
		}
	}
	return !equality.Semantic.DeepEqual(placement(wanted), placement(current))
}

// requests returns what the scheduler sets aside for a pod: for its containers and sidecars, or an init container.
func requests(pod corev1.PodSpec) corev1.ResourceList {
	running, largest := corev1.ResourceList{}, corev1.ResourceList{}
	for i, c := range slices.Concat(pod.Containers, pod.InitContainers) {
		own := corev1.ResourceList{}
		maps.Copy(own, c.Resources.Limits)
		maps.Copy(own, c.Resources.Requests)
		for name, q := range own {
			if i < len(pod.Containers) || c.RestartPolicy != nil {
				q = q.DeepCopy()
				q.Add(running[name])
				running[name] = q
			}
			if q.Cmp(largest[name]) > 0 {
				largest[name] = q
			}
		}
	}
	return largest
}
