package database

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// A trialStep says how far the trial of an edit has come.
type trialStep int

const (
	// trialNone means that no edit is kept from the Cluster.
	trialNone trialStep = iota
	// trialRunning means that there is no result yet.
	trialRunning
	// trialFailed means that the settings don't work. The trial goes on, and may still pass.
	trialFailed
	// trialRefused means that the API server didn't take the trial or the settings. The trial ends until the next edit.
	trialRefused
	// trialPassed means that the settings may go on. The Cluster gets them once it has stored that.
	trialPassed
)

// A trialVerdict is the step of a trial, with what there is to say about it.
type trialVerdict struct {
	step trialStep
	// cause says why the Cluster doesn't get the settings, or not yet. It is nil for trialNone and trialPassed.
	cause *plan.Cause
	// noRoom is what kept the trial from running, if the settings pass without it.
	noRoom string
}

// judgeTrial returns the step that the facts show.
func judgeTrial(spec Spec, facts *Facts) trialVerdict {
	trial := facts.Trial
	if trial == nil {
		return trialVerdict{step: trialNone}
	}
	if trial.Refused != "" {
		return judgeRefusal(spec, facts)
	}
	// The user has overruled the trial.
	if facts.Confirmation == trial.ID {
		return trialVerdict{step: trialPassed}
	}

	instance := judgeInstance(spec, facts)
	store := judgeStore(spec, facts)
	switch {
	case instance.step == trialFailed:
		return instance
	case store.step != trialPassed:
		return store
	case instance.step != trialPassed:
		return instance
	default:
		return trialVerdict{step: trialPassed, noRoom: cmp.Or(instance.noRoom, store.noRoom)}
	}
}

// judgeRefusal lets an edit through if only a full quota refuses its trial, and the edit itself needs no more room.
func judgeRefusal(spec Spec, facts *Facts) trialVerdict {
	trial := facts.Trial
	quote := podstatus.Quote(trial.Refused, nil)
	if podstatus.NoRoom(trial.Refused) && !demandsMore(spec, facts) {
		return trialVerdict{step: trialPassed, noRoom: quote}
	}
	const retry = v1alpha1.AnnotationRetryRollout
	cause := plan.Because(v1alpha1.ReasonPreflightFailed, msgEditHeld+msgEditRefused, quote, retry, trial.ID)
	return trialVerdict{step: trialRefused, cause: cause}
}

// judgeInstance judges the Deployment that starts PostgreSQL with the new settings. It passes if there is to be none.
func judgeInstance(spec Spec, facts *Facts) trialVerdict {
	trial := facts.Trial
	if !trial.OfInstance || trial.Deployment.AvailableReplicas > 0 {
		return trialVerdict{step: trialPassed}
	}
	if refusal := podstatus.Refusal(trial.Deployment); refusal != nil {
		return judgeObstacle(spec, facts, refusal.Message)
	}
	if verdict, found := judgePods(spec, facts, trial.Pods); found {
		return verdict
	}
	for _, pod := range trial.Pods {
		if exit := podstatus.Judge(pod.Status).ExitOf(trialContainer); exit != nil {
			return trial.failed(msgEditCrashes, postgresError(exit.Message))
		}
	}

	name := spec.trialName(trial.ID)
	if podstatus.Overdue(trial.Deployment) != nil {
		return trial.failed(msgEditOverdue, trialSeconds, "deployment/"+name)
	}
	return trialVerdict{step: trialRunning, cause: plan.Because(v1alpha1.ReasonPreflight, msgTryingInstance, name)}
}

// judgeStore judges the scratch Cluster that archives to the new store. It passes if there is to be none.
func judgeStore(spec Spec, facts *Facts) trialVerdict {
	trial := facts.Trial
	if !trial.OfStore {
		return trialVerdict{step: trialPassed}
	}
	if trial.MissingAuthority != "" {
		return trialVerdict{step: trialRunning, cause: workload.SourceMissing(trial.MissingAuthority)}
	}
	name := spec.trialName(trial.ID)
	running := trialVerdict{step: trialRunning, cause: plan.Because(v1alpha1.ReasonPreflight, msgTryingStore, name)}
	if trial.Scratch == nil {
		return running
	}

	overdue := hasEnded(trial.Timer)
	if archiving := meta.FindStatusCondition(trial.Scratch.Status.Conditions, cnpg.ConditionArchiving); archiving != nil {
		if archiving.Status == metav1.ConditionTrue {
			return trialVerdict{step: trialPassed}
		}
		if overdue || !mayAwaitRole(archiving.Message) {
			return trial.failed(msgEditNotArchived, podstatus.Quote(archiving.Message, nil), name)
		}
	}
	if verdict, found := judgePods(spec, facts, trial.ScratchPods); found {
		return verdict
	}
	if !overdue {
		return running
	}

	// CloudNativePG tells only its log of a pod or a volume that is refused, which is what a full quota does.
	// The reports of the real instances show that a pod would have been reported.
	gotNoPod := len(trial.ScratchPods) == 0 && len(facts.Pods) > 0 && trial.Scratch.CreatesPrimary()
	if gotNoPod && !demandsMore(spec, facts) {
		return trialVerdict{step: trialPassed, noRoom: fmt.Sprintf(msgScratchHasNoPod, name)}
	}
	return trial.failed(msgEditOverdue, trialSeconds, "clusters.postgresql.cnpg.io/"+name)
}

// mayAwaitRole reports whether an error of archiving is one that the sidecar has until the plugin has made its Role.
func mayAwaitRole(message string) bool {
	return strings.HasSuffix(message, "retrying") || strings.Contains(message, "is forbidden")
}

// judgePods returns the verdict on a pod that can't be scheduled or started, if there is one.
func judgePods(spec Spec, facts *Facts, pods []*cnpg.Pod) (verdict trialVerdict, found bool) {
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			continue
		}
		findings := podstatus.Judge(pod.Status)
		noNode := findings.First(podstatus.Unschedulable)
		if noNode != nil && !awaitsVolume(noNode) {
			return judgeObstacle(spec, facts, noNode.Message), true
		}
		if unstartable := findings.First(podstatus.ImageNotPulled, podstatus.NotCreated); unstartable != nil {
			return facts.Trial.failed(msgEditUnstartable, podstatus.Quote(unstartable.Message, nil)), true
		}
	}
	return trialVerdict{}, false
}

// awaitsVolume reports whether a pod is unschedulable only for the moment that its volume takes to be made.
func awaitsVolume(finding *podstatus.Finding) bool {
	return strings.Contains(finding.Message, "unbound immediate PersistentVolumeClaims")
}

// judgeObstacle judges a pod that is refused or finds no node. It lets an edit through whose pod lacks only the room
// that the old instance will leave.
func judgeObstacle(spec Spec, facts *Facts, message string) trialVerdict {
	quote := podstatus.Quote(message, nil)
	fitsInPlace := podstatus.NoRoom(message) && !demandsMore(spec, facts)
	if fitsInPlace || podstatus.InTheWay(message) {
		return trialVerdict{step: trialPassed, noRoom: quote}
	}
	return facts.Trial.failed(msgEditHasNoPlace, quote)
}

// demandsMore reports whether the edit raises the requests of an instance, or changes where it may run.
func demandsMore(spec Spec, facts *Facts) bool {
	instance := func(settings annotation.DatabaseSettings) corev1.PodSpec {
		pod := placedPod(settings.InstanceSettings)
		if store := storeOf(settings); store != nil {
			sidecar := storeSpec(spec.with(settings), facts, *store, facts.BackupStore).Sidecar
			pod.Containers = append(pod.Containers, corev1.Container{Resources: sidecar.Resources})
		}
		return pod
	}
	return podstatus.DemandsMore(instance(facts.Trial.Wanted), instance(facts.Edits.Applied))
}

// postgresError returns the line of a log that says why PostgreSQL stopped, without its time and process.
func postgresError(log string) string {
	for line := range strings.Lines(log) {
		if _, fatal, found := strings.Cut(line, "FATAL: "); found {
			return podstatus.Quote(fatal, nil)
		}
	}
	return podstatus.Quote(log, nil)
}

// failed returns the verdict that the trial has failed, with a message that ends in how to overrule it.
func (t Trial) failed(format string, args ...any) trialVerdict {
	failure := fmt.Sprintf(format, args...)
	const overrule = v1alpha1.AnnotationConfirmDatabase
	cause := plan.Because(v1alpha1.ReasonPreflightFailed, msgEditHeld+"%s"+msgEditAnyway, failure, overrule, t.ID)
	return trialVerdict{step: trialFailed, cause: cause}
}
